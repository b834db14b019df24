"""MOT: frame,id,x,y,w,h,use,class,visibility a row, with frames and pixels counted from 1."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from boxtrail.document.document import one_line
from boxtrail.errors import FormatError
from boxtrail.formats.disk import MAX_BYTES_OF_MANY, beside, read_settings, read_text
from boxtrail.formats.format import Feature, Files, Format, Holes, Kind
from boxtrail.formats.found import Found
from boxtrail.formats.regions import box_text
from boxtrail.formats.rows import Row, equally_long, plain, rows_in
from boxtrail.formats.sheet import Sheet
from boxtrail.geometry import Box, Size
from boxtrail.video.base import DEFAULT_RATE

COLUMNS, WITH_CLASSES = range(6, 11), 9
MAX_CLASS = 10_000
HALF_SHOWN = 0.5


class Line(NamedTuple):
    row: Row
    number: float  # of the frame
    id: int  # -1 for a detection
    box: Box
    used: bool
    kind: int  # from 1, or less for no class
    visibility: float


def lines_in(path: Path) -> Iterator[Line]:
    for row in equally_long(rows_in(path, COLUMNS, MAX_BYTES_OF_MANY)):
        number, track, x, y, w, h, *rest = row.values
        kind, visibility = rest[1:] if len(row.values) == WITH_CLASSES else (-1.0, 1.0)
        if track % 1 or kind % 1 or kind > MAX_CLASS:
            raise row.error(f"An id and a class are whole numbers, a class up to {MAX_CLASS:,}.")
        box, used = Box(x - 1, y - 1, w, h), not rest or rest[0] != 0
        yield Line(row, number, int(track), box, used, int(kind), visibility)


def read(path: Path, found: Found) -> None:
    _read_sequence(path, found)
    listed = beside(path, "labels.txt")
    names = [found.label(n) for n in read_text(listed).split("\n") if n.strip()] if listed else []
    first = found.answers.first
    if first is None and re.search(r"^[ \t\"']*0\b", read_text(path, MAX_BYTES_OF_MANY), re.M):
        first = 0
        found.remarks.append("Its frames count from 0, where MOT's count from 1.")
    for row, number, track, box, used, kind, visibility in lines_in(path):
        frame = found.frame(number, 1 if first is None else first, row.place)
        if not used:
            found.skipped["rows marked to be ignored"] += 1
            continue
        while len(names) < kind:  # So that an export gives each class its number again.
            names.append(found.label(f"class {len(names) + 1}"))
        label = names[kind - 1] if kind > 0 else ""
        thing = found.thing(track, label) if track >= 0 else found.nameless(label)
        found.add(thing, frame, box, row.place, occluded=0 <= visibility <= HALF_SHOWN)
        if 0 < visibility < 1:
            found.skipped["visibility figures, but for whether half or less shows"] += 1


def _read_sequence(path: Path, found: Found) -> None:
    above = beside(path.parent, "seqinfo.ini") if path.parent.name.lower() == "gt" else None
    if not (file := above or beside(path, "seqinfo.ini")):
        return
    said, names = read_settings(file), ("seqlength", "imwidth", "imheight", "framerate")
    try:
        length, width, height, rate = (round(float(plain(said.get(name) or "0"))) for name in names)
    except (ValueError, OverflowError):
        raise FormatError(f"{file}: Its length, size or rate is not a number.") from None
    found.states(length, Size(width, height), rate)


def write(sheet: Sheet) -> Files:
    scene, classes = sheet.scene, sheet.classes
    rows = (
        f"{frame + 1},{track.id},{box_text(box, 1)},1,{classes[track.label] + 1},{not occluded:d}\n"
        for frame, box, _, occluded, track in sheet.items()
    )
    yield FORMAT.mains[0], rows
    yield "gt/labels.txt", (f"{label}\n" for label in classes)
    width, height = scene.size or (0, 0)
    about = {
        "name": one_line(sheet.title).replace("%", "%%"),
        "imDir": "img1",
        "frameRate": round(scene.rate or DEFAULT_RATE),
        "seqLength": scene.length,
        "imWidth": width,
        "imHeight": height,
        "imExt": ".jpg",
    }
    yield "seqinfo.ini", ["[Sequence]\n", *(f"{key}={value}\n" for key, value in about.items())]


FORMAT = Format(
    "mot",
    "MOT",
    Kind.TRACKS,
    Holes.EITHER,
    read,
    write,
    ("gt/gt.txt", "gt.txt"),
    lambda sheet, frame: f"img1/{frame + 1:06d}.jpg",
    ".txt",
    frozenset({Feature.LABELS, Feature.IDS, Feature.OCCLUSION}),
    prefers_folder=True,
)
