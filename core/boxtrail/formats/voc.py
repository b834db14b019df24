"""Pascal VOC: an XML file for each image, whose corners are pixels counted from 1, inclusive."""

from collections.abc import Iterator
from pathlib import Path

from boxtrail.errors import FormatError
from boxtrail.formats.format import Feature, Files, Format, Holes, Kind
from boxtrail.formats.found import Found, error_at
from boxtrail.formats.images import files_under, frames_of
from boxtrail.formats.markup import number_in, place_of, read_xml, xml_text
from boxtrail.formats.rows import number_text
from boxtrail.formats.sheet import Item, Sheet
from boxtrail.geometry import Box, Size

ROOT, CORNERS = "annotation", ("xmin", "ymin", "xmax", "ymax")


def read(path: Path, found: Found) -> None:
    if not (files := files_under(path, ".xml")):
        raise FormatError(f"{path} has no .xml file of VOC boxes.")
    roots, names, sizes = list(map(read_xml, files)), [], []
    for file, root in zip(files, roots, strict=True):
        if root.tag != ROOT:
            raise error_at(place_of(root), f"A VOC file begins with <{ROOT}>.")
        named = (root.findtext("filename") or "").strip()
        names.append(named if named and Path(named).stem == file.stem else f"{file.stem}.jpg")
        sizes.append(Size(*(int(number_in(root, f"size/{side}", 0)) for side in Size._fields)))
    for frame, root in zip(frames_of(found, names, sizes), roots, strict=True):
        for item in root.findall("object"):
            left, top, right, bottom = (number_in(item, f"bndbox/{name}") for name in CORNERS)
            box = Box(left - 1, top - 1, right - left + 1, bottom - top + 1)
            thing = found.nameless(item.findtext("name") or "")
            occluded = (item.findtext("occluded") or "").strip().lower() in ("1", "true")
            found.add(thing, frame, box, place_of(item), occluded=occluded)
            found.skipped.update("boxes of parts" for _ in item.findall("part"))


def _lines(sheet: Sheet, frame: int, items: list[Item]) -> Iterator[str]:
    width, height = size = sheet.scene.size_of(frame)
    yield f"<{ROOT}>\n  <filename>{xml_text(sheet.image_name(frame))}</filename>\n"
    yield f"  <size><width>{width}</width><height>{height}</height><depth>3</depth></size>\n"
    for _, box, _, occluded, track in items:
        values = map(number_text, (box.x + 1, box.y + 1, box.right, box.bottom))
        corners = "".join(f"<{n}>{value}</{n}>" for n, value in zip(CORNERS, values, strict=True))
        yield (
            f"  <object>\n    <name>{xml_text(track.label)}</name>\n"
            f"    <truncated>{box.reaches_edge(size):d}</truncated>"
            f"<occluded>{occluded:d}</occluded><difficult>0</difficult>\n"
            f"    <bndbox>{corners}</bndbox>\n  </object>\n"
        )
    yield f"</{ROOT}>\n"


def write(sheet: Sheet) -> Files:
    for frame, items in sheet.by_frame():
        yield f"Annotations/{sheet.stem(frame)}.xml", _lines(sheet, frame, items)
    yield "ImageSets/Main/train.txt", (f"{sheet.stem(frame)}\n" for frame in sheet.frames)


FORMAT = Format(
    "voc",
    "Pascal VOC",
    Kind.DETECTION,
    Holes.ABSENT,
    read,
    write,
    ("Annotations", "."),
    lambda sheet, frame: f"JPEGImages/{sheet.image_name(frame)}",
    holds=frozenset({Feature.LABELS, Feature.OCCLUSION}),
)
