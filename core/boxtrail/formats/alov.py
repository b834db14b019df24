"""ALOV: a frame number and four corners a row, with frames and pixels counted from 1."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

from boxtrail.formats.format import Files, Format, Holes, Kind
from boxtrail.formats.found import Found, counted_frame
from boxtrail.formats.rows import Row, equally_long, number_text, read_rows
from boxtrail.formats.scene import MAX_FRAMES
from boxtrail.formats.sheet import Item, Sheet
from boxtrail.geometry import Box

CORNERS, RESULT = 9, 5
"""The length of a row of true corners, and of a tracker's `frame x y w h`."""


def boxes_in(rows: Iterable[Row], length: int = MAX_FRAMES) -> Iterator[tuple[Row, int, Box]]:
    for row in rows:
        number, *values = row.values
        frame, xs, ys = counted_frame(number, 1, length, row.place), values[::2], values[1::2]
        if not all(map(math.isfinite, values)):
            raise row.error("A corner is not a number. Leave out the row of an absent object.")
        if len(row.values) == RESULT:
            yield row, frame, Box(xs[0] - 1, ys[0] - 1, xs[1], ys[1])
        else:
            yield row, frame, Box.from_corners(min(xs) - 1, min(ys) - 1, max(xs) - 1, max(ys) - 1)


def read(path: Path, found: Found) -> None:
    rows = read_rows(path, CORNERS if path.suffix.lower() == ".ann" else (CORNERS, RESULT))
    for row, frame, box in boxes_in(equally_long(rows), found.limit):
        found.add(found.thing(), frame, box, row.place)
        if len(row.values) == CORNERS:
            found.lines[frame] = row.text(" ")


def _line(item: Item) -> str:
    box = item.box
    corners = box.right, box.y, box.x, box.y, box.x, box.bottom, box.right, box.bottom
    return " ".join([str(item.frame + 1), *(number_text(value + 1) for value in corners)])


def write(sheet: Sheet) -> Files:
    yield FORMAT.mains[0], (f"{sheet.lines.get(i.frame) or _line(i)}\n" for i in sheet.items())


FORMAT = Format(
    "alov",
    "ALOV",
    Kind.ONE_OBJECT,
    Holes.EITHER,
    read,
    write,
    ("frames.ann",),
    lambda sheet, frame: f"frames/{frame + 1:08d}.jpg",
    ".ann",
)
