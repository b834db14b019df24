"""VOT: a rectangle, a polygon or a code for every frame in turn, with pixels counted from 0."""

from pathlib import Path

from boxtrail.formats.format import Files, Format, Holes, Kind
from boxtrail.formats.found import Found
from boxtrail.formats.regions import COLUMNS, SKIPPED, box_text, take_rows
from boxtrail.formats.rows import read_rows
from boxtrail.formats.sheet import Sheet
from boxtrail.video.base import DEFAULT_RATE


def read(path: Path, found: Found) -> None:
    take_rows(found, found.thing(), read_rows(path, COLUMNS), first_pixel=0)


def write(sheet: Sheet) -> Files:
    lines = (box_text(item.box, 0) if item else SKIPPED for item in sheet.rows())
    yield FORMAT.mains[0], (f"{line}\n" for line in lines)
    rate = max(round((sheet.scene.rate or DEFAULT_RATE) / sheet.every), 1)
    yield "sequence", [f"channels.color=color/%08d.jpg\nformat=default\nfps={rate}\n"]


FORMAT = Format(
    "vot",
    "VOT",
    Kind.ONE_OBJECT,
    Holes.USUALLY_ABSENT,
    read,
    write,
    ("groundtruth.txt",),
    lambda sheet, frame: f"color/{sheet.row(frame):08d}.jpg",
    ".txt",
    prefers_folder=True,
)
