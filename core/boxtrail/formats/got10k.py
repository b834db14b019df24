"""GOT-10k: x,y,w,h for every frame, with pixels counted from 0, and files of flags."""

from pathlib import Path

from boxtrail.formats.disk import beside, read_settings
from boxtrail.formats.format import Feature, Files, Format, Holes, Kind
from boxtrail.formats.found import Found
from boxtrail.formats.regions import box_text, flagged_absent, flags_beside, take_rows
from boxtrail.formats.rows import read_rows
from boxtrail.formats.sheet import Sheet

HALF_SHOWN, ALL_SHOWN = 4, 8
"""Levels of cover.label."""


def read(path: Path, found: Found) -> None:
    rows, meta = read_rows(path, 4), beside(path, "meta_info.ini")
    cover = flags_beside(path, "cover.label", len(rows))
    occluded = {at for at, level in enumerate(cover) if level <= HALF_SHOWN}
    thing = found.thing(label=read_settings(meta).get("object_class", "") if meta else "")
    take_rows(found, thing, rows, 0, flagged_absent(path, len(rows)), occluded)


def write(sheet: Sheet) -> Files:
    items = list(sheet.rows())
    yield FORMAT.mains[0], (f"{box_text(item.box, 0) if item else '0,0,0,0'}\n" for item in items)
    yield "absence.label", (f"{not item:d}\n" for item in items)
    levels = ((HALF_SHOWN if item.occluded else ALL_SHOWN) if item else 0 for item in items)
    yield "cover.label", (f"{level}\n" for level in levels)
    size = sheet.scene.size
    cut = (bool(item and size and item.box.reaches_edge(size)) for item in items)
    yield "cut_by_image.label", (f"{flag:d}\n" for flag in cut)
    meta = ["[METAINFO]\n", f"object_class: {sheet.parts[0].track.label}\n"]
    if size:
        meta.append(f"resolution: ({size.width}, {size.height})\n")
    yield "meta_info.ini", meta


FORMAT = Format(
    "got10k",
    "GOT-10k",
    Kind.ONE_OBJECT,
    Holes.ABSENT,
    read,
    write,
    ("groundtruth.txt",),
    lambda sheet, frame: f"{sheet.row(frame):08d}.jpg",
    holds=frozenset({Feature.LABELS, Feature.OCCLUSION}),
)
