"""YOLO: a file for each image, with a class, a centre and a size a row, as shares of the image."""

import json
from collections.abc import Iterator
from pathlib import Path

from boxtrail.errors import FormatError
from boxtrail.formats.disk import MAX_BYTES, inside, read_text
from boxtrail.formats.format import Feature, Files, Format, Holes, Kind
from boxtrail.formats.found import Found, error_at
from boxtrail.formats.images import files_under, frames_of
from boxtrail.formats.rows import rows_in
from boxtrail.formats.sheet import Item, Sheet
from boxtrail.geometry import Box, Size
from boxtrail.video.base import IMAGE_SUFFIXES

NAME_LISTS = "classes.txt", "obj.names"
NO_LABELS = (*NAME_LISTS, "train.txt", "val.txt", "test.txt")
MAX_CLASS, MAX_YAML_BYTES, SLACK = 10_000, 2**20, 1.5


def read(path: Path, found: Found) -> None:
    files = [file for file in files_under(path, ".txt") if file.name.lower() not in NO_LABELS]
    if not files:
        raise FormatError(f"{path} has no .txt file of YOLO labels.")
    names = [found.nameless(name).label for name in _names(files[0])]
    images = {} if found.scene.at_hand else _images(files)
    sizes = [_size(images[file.stem]) if file.stem in images else None for file in files]
    frames = frames_of(
        found, [images.get(f.stem, f.with_suffix(".jpg")).name for f in files], sizes
    )
    for file, frame in zip(files, frames, strict=True):
        size = found.scene.size_of(frame)
        for row in rows_in(file, 5, MAX_BYTES):
            kind, *shares = row.values
            if kind % 1 or not 0 <= kind <= MAX_CLASS:
                raise row.error(f"A class is a whole number from 0 to {MAX_CLASS:,}.")
            if max(shares) > SLACK:
                raise row.error("YOLO's figures are shares of the image, from 0 to 1.")
            while len(names) <= kind:
                names.append(found.label(f"class {len(names)}"))
            box = Box.from_centre(*shares).scaled(*size)
            found.add(found.nameless(names[int(kind)]), frame, box, row.place)


def _names(labels: Path) -> list[str]:
    """From the nearest list of them, up to the data set's own folder."""
    for folder in labels.absolute().parents[:3]:
        for name in NAME_LISTS:
            if listed := inside(folder, name):
                return [line for line in read_text(listed).split("\n") if line.strip()]
        for file in sorted(folder.glob("*.[yY]*[mM][lL]")):
            if (names := _yaml_names(file)) is not None:
                return names
        if inside(folder, "labels"):
            break
    return []


def _yaml_names(file: Path) -> list[str] | None:
    import yaml

    try:
        about = yaml.load(read_text(file, MAX_YAML_BYTES), yaml.BaseLoader)  # All stays text.
    except (yaml.YAMLError, RecursionError) as error:
        line = mark.line + 1 if (mark := getattr(error, "problem_mark", None)) else 0
        raise error_at((file.name, line), "This is not YAML.") from None
    if not isinstance(about, dict) or (names := about.get("names")) is None:
        return None
    if isinstance(names, dict):
        names = [names.get(str(number)) for number in range(len(names))]
    if not (isinstance(names, list) and all(isinstance(name, str) for name in names)):
        raise FormatError(f"{file.name}: Its names must be a list, or be numbered 0, 1, 2.")
    return names


def _images(files: list[Path]) -> dict[str, Path]:
    """By name. They lie with the labels, or in images/ beside labels/."""
    folders = {file.absolute().parent for file in files}
    folders |= {Path(*("images" if p == "labels" else p for p in f.parts)) for f in folders}
    found = (file for folder in folders for file in folder.glob("*"))
    return {file.stem: file for file in found if file.suffix.lower() in IMAGE_SUFFIXES}


def _size(file: Path) -> Size:
    from PIL import ExifTags, Image

    try:
        with Image.open(file) as image:
            turned = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
            return Size(*image.size[:: -1 if turned else 1])
    except (OSError, Image.DecompressionBombError):
        raise FormatError(f"{file} is not a readable image.") from None


def _lines(sheet: Sheet, items: list[Item]) -> Iterator[str]:
    for item in items:
        width, height = sheet.scene.size_of(item.frame)
        box = item.box.scaled(1 / width, 1 / height)
        shares = " ".join(f"{share:.6f}" for share in (*box.centre, box.w, box.h))
        yield f"{sheet.classes[item.track.label]} {shares}\n"


def write(sheet: Sheet) -> Files:
    for frame, items in sheet.by_frame():
        yield f"labels/{sheet.stem(frame)}.txt", _lines(sheet, items)
    names = (
        f"  {n}: {json.dumps(name, ensure_ascii=False)}\n" for name, n in sheet.classes.items()
    )
    advice = "# Give another video's images here: frames of this one would flatter the scores."
    yield "data.yaml", ["train: images\n", f"val:  {advice}\n", "names:\n", *names]


FORMAT = Format(
    "yolo",
    "YOLO",
    Kind.DETECTION,
    Holes.ABSENT,
    read,
    write,
    ("labels", "obj_train_data", "."),
    lambda sheet, frame: f"images/{sheet.image_name(frame)}",
    holds=frozenset({Feature.LABELS}),
)
