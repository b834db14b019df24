"""OTB: x,y,w,h for every frame in turn, with pixels counted from 1 and NaN for no box."""

from pathlib import Path

from boxtrail.formats.format import Files, Format, Holes, Kind
from boxtrail.formats.found import Found
from boxtrail.formats.regions import box_text, take_rows
from boxtrail.formats.rows import read_rows
from boxtrail.formats.sheet import Sheet


def read(path: Path, found: Found) -> None:
    take_rows(found, found.thing(), read_rows(path, 4), first_pixel=1)


def write(sheet: Sheet) -> Files:
    lines = (
        sheet.lines.get(item.frame) or box_text(item.box, 1) if item else "NaN,NaN,NaN,NaN"
        for item in sheet.rows()
    )
    yield FORMAT.mains[0], (f"{line}\n" for line in lines)


def _image(sheet: Sheet, frame: int) -> str:
    """Its readers sort the images by name, so all need as many digits."""
    return f"img/{sheet.row(frame):0{max(len(str(len(sheet.frames))), 4)}d}.jpg"


FORMAT = Format(
    "otb",
    "OTB",
    Kind.ONE_OBJECT,
    Holes.USUALLY_ABSENT,
    read,
    write,
    ("groundtruth_rect.txt", "groundtruth.txt"),
    _image,
    ".txt",
)
