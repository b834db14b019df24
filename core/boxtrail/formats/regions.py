"""The files of one row a frame that tracking benchmarks share: a box, a polygon, or a code."""

import math
from collections.abc import Container, Sequence
from pathlib import Path
from typing import NamedTuple

from boxtrail.errors import FormatError
from boxtrail.formats.disk import beside
from boxtrail.formats.found import Found, Thing
from boxtrail.formats.rows import Row, number_text, read_rows
from boxtrail.formats.scene import MAX_FRAMES
from boxtrail.geometry import Box

COLUMNS = (1, *range(4, 201, 2))
SKIPPED, STARTED, FAILED = 0, 1, 2
ABSENT_AT = {"full_occlusion.txt": 1, "out_of_view.txt": 1, "absent.txt": 1}  # LaSOT
ABSENT_AT |= {"absence.label": 1, "cover.label": 0}  # GOT-10k
"""Files of flags, each with the value that means that the object cannot be seen."""
Outline = tuple[tuple[float, float], ...]


class Region(NamedTuple):
    box: Box | None = None
    """Around the outline, if there is one. None for NaN, zeros or a code."""
    outline: Outline = ()
    code: float | None = None
    """VOT's SKIPPED, STARTED or FAILED."""


def read_regions(path: Path, first_pixel: int) -> list[Region]:
    return [region(row, first_pixel) for row in read_rows(path, COLUMNS)]


def region(row: Row, first_pixel: int) -> Region:
    values = row.values
    if len(values) == 1:
        if values[0] not in (SKIPPED, STARTED, FAILED) and not math.isnan(values[0]):
            raise row.error("A row is a box of 4 numbers, a polygon, or one of the codes 0, 1, 2.")
        return Region(code=values[0])
    if len(values) % 2:
        raise row.error(f"{len(values)} numbers are neither a box nor a polygon.")
    if not all(map(math.isfinite, values)):
        return Region()
    xs, ys = ([value - first_pixel for value in values[axis::2]] for axis in (0, 1))
    if len(values) == 4:
        found = Region(Box(xs[0], ys[0], *values[2:]))
    else:
        around = Box.from_corners(min(xs), min(ys), max(xs), max(ys))
        found = Region(around, tuple(zip(xs, ys, strict=True)))
    return found if found.box and found.box.is_sound else Region()


def read_flags(path: Path) -> list[float]:
    """A number for each frame, on one line or on many."""
    return [value for row in read_rows(path, range(1, MAX_FRAMES)) for value in row.values]


def flags_beside(path: Path, name: str, count: int) -> list[float]:
    """One for each row of the file of boxes, or none if there is no such file."""
    if not (file := beside(path, name)):
        return []
    if len(flags := read_flags(file)) != count:
        raise FormatError(f"{file} has {len(flags)} flags for {count} rows of {path.name}.")
    return flags


def flagged_absent(path: Path, count: int) -> set[int]:
    return {
        at
        for name, absent in ABSENT_AT.items()
        for at, flag in enumerate(flags_beside(path, name, count))
        if flag == absent
    }


def take_rows(
    found: Found,
    thing: Thing,
    rows: Sequence[Row],
    first_pixel: int,
    absent: Container[int] = (),
    occluded: Container[int] = (),
) -> None:
    """The boxes of a file that has a row for each frame."""
    frames = range(0, found.scene.length or len(rows) * found.every, found.every)
    if len(rows) != len(frames):
        raise rows[-1].error(
            f"The file has {len(rows)} rows for {len(frames)} frames. It needs a row for every "
            "frame, with NaN,NaN,NaN,NaN where there is no box."
        )
    if not found.scene.length:
        found.states(length=frames[-1] + 1)
    for at, (frame, row) in enumerate(zip(frames, rows, strict=True)):
        box, outline, _ = region(row, first_pixel)
        if at in absent:
            continue
        if box:
            found.add(thing, frame, box, row.place, occluded=at in occluded)
            found.lines[frame] = row.text(",")
            found.skipped.update(["polygons, but for the boxes around them"] * bool(outline))
        elif len(row.values) > 1 and any(row.values) and not all(map(math.isnan, row.values)):
            raise row.error("This box is empty, or a part of it is not a number.")


def box_text(box: Box, first_pixel: int) -> str:
    x, y, w, h = box
    return ",".join(map(number_text, (x + first_pixel, y + first_pixel, w, h)))


def region_text(found: Region, first_pixel: int) -> str:
    if found.box is None:
        return "NaN,NaN,NaN,NaN" if found.code is None else f"{found.code:g}"
    return box_text(found.box, first_pixel)
