"""The files of one row a frame that tracking benchmarks share: a box, a polygon, or a code."""

import math
from pathlib import Path
from typing import NamedTuple

from boxtrail.formats.rows import Row, number_text, read_rows
from boxtrail.geometry import Box

COLUMNS = (1, *range(4, 201, 2))
SKIPPED, STARTED, FAILED = 0, 1, 2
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


def region_text(found: Region, first_pixel: int) -> str:
    if found.box is None:
        return "NaN,NaN,NaN,NaN" if found.code is None else f"{found.code:g}"
    x, y, w, h = found.box
    return ",".join(map(number_text, (x + first_pixel, y + first_pixel, w, h)))
