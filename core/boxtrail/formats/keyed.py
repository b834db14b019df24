"""Tracks as CVAT and Label Studio mean them: straight lines between keys, on a grid of frames."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from boxtrail.document.records import INTERPOLATED
from boxtrail.formats.found import Found, Place, Thing
from boxtrail.formats.sheet import Part
from boxtrail.geometry import Box, blend

TOLERANCE = 0.49
"""Half a pixel, less what rounding the figures can add."""


class Key(NamedTuple):
    frame: int
    box: Box
    place: Place
    origin: int
    occluded: bool = False
    shown: bool = True
    """False for a marker that only says where the line before it leads."""
    goes_on: bool = True
    """A line leads to the next key or, if there is none, the box stays to the end."""


def take_keys(found: Found, thing: Thing, keys: Sequence[Key], grid: range) -> None:
    """`keys` are in the order of their frames."""
    for key, after in pairwise([*keys, None]):
        assert key
        if not key.shown:
            continue
        found.add(thing, key.frame, key.box, key.place, key.origin, key.occluded)
        stop, goal = (after.frame, after.box) if after else (grid.stop, key.box)
        if key.goes_on and stop > key.frame + grid.step:
            for frame in grid[bisect_left(grid, key.frame + 1) : bisect_left(grid, stop)]:
                box = blend(key.box, goal, (frame - key.frame) / (stop - key.frame))
                found.add(thing, frame, box, key.place, INTERPOLATED, key.occluded)


def visible_runs(part: Part, step: int) -> Iterator[Part]:
    """The stretches that have a box on each frame of the grid."""
    starts = np.flatnonzero(np.diff(part.frames, prepend=-2 * step) > step).tolist()
    for start, stop in pairwise([*starts, len(part.frames)]):
        yield part.only(slice(start, stop))


def needed_keys(corners: list[list[float]], wanted: list[bool]) -> list[bool]:
    """The `wanted` boxes, both ends, and enough others that lines between them fit all the rest.

    Each box narrows the slopes that a line from the last key may have. The box before the first
    one that such a line cannot reach becomes the next key.
    """
    keys, last = [*wanted], 0
    keys[0] = keys[-1] = True
    low, high = [-math.inf] * 4, [math.inf] * 4
    for at in range(1, len(keys)):
        slopes = [(b - a) / (at - last) for a, b in zip(corners[last], corners[at], strict=True)]
        fits = all(a <= slope <= b for a, slope, b in zip(low, slopes, high, strict=True))
        if keys[at - 1] or not fits:
            keys[at - 1], last = True, at - 1
            slopes = [b - a for a, b in zip(corners[last], corners[at], strict=True)]
            low, high = [-math.inf] * 4, [math.inf] * 4
        slack = TOLERANCE / (at - last)
        low = [max(bound, slope - slack) for bound, slope in zip(low, slopes, strict=True)]
        high = [min(bound, slope + slack) for bound, slope in zip(high, slopes, strict=True)]
    return keys
