"""LaSOT: x,y,w,h for every frame, with pixels counted from 1, and files that flag absences."""

from pathlib import Path

from boxtrail.formats.disk import beside, read_text
from boxtrail.formats.format import Feature, Files, Format, Holes, Kind
from boxtrail.formats.found import Found
from boxtrail.formats.regions import box_text, flagged_absent, take_rows
from boxtrail.formats.rows import read_rows
from boxtrail.formats.sheet import Sheet


def read(path: Path, found: Found) -> None:
    rows, words = read_rows(path, 4), beside(path, "nlp.txt")
    thing = found.thing(label=read_text(words) if words else "")
    take_rows(found, thing, rows, 1, flagged_absent(path, len(rows)))


def write(sheet: Sheet) -> Files:
    items = list(sheet.rows())
    yield FORMAT.mains[0], (f"{box_text(item.box, 1) if item else '0,0,0,0'}\n" for item in items)
    yield "full_occlusion.txt", [",".join("0" * len(items))]
    yield "out_of_view.txt", [",".join(f"{not item:d}" for item in items)]
    yield "nlp.txt", [sheet.parts[0].track.label]


FORMAT = Format(
    "lasot",
    "LaSOT",
    Kind.ONE_OBJECT,
    Holes.ABSENT,
    read,
    write,
    ("groundtruth.txt",),
    lambda sheet, frame: f"img/{sheet.row(frame):08d}.jpg",
    holds=frozenset({Feature.LABELS}),
)
