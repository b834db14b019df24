"""How a tracker's region meets the truth on each frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from boxtrail.clips import Clip
from boxtrail.formats.regions import STARTED, Outline, Region
from boxtrail.geometry import Box, Size, iou


@dataclass(frozen=True)
class Outcome:
    """One run over one clip. Each array has a value for each frame."""

    clip: Clip
    counted: NDArray[np.bool_]
    """The frame has a true box."""
    boxed: NDArray[np.bool_]
    """The tracker gave a box."""
    overlaps: NDArray[np.float64]
    errors: NDArray[np.float64]
    """The distance between the centres, in pixels."""
    codes: NDArray[np.float64]
    partial: bool = False

    def with_attribute(self, name: str) -> Self:
        if (frames := self.clip.attributes[name]) is None:
            return self
        tagged = np.isin(np.arange(len(self.counted)), list(frames))
        return replace(self, counted=self.counted & tagged, partial=True)


def compare(clip: Clip, regions: Sequence[Region], bounds: Size | None = None) -> Outcome:
    """With `bounds`, only what lies in the picture counts, as in VOT."""
    rows, first = [], min(clip.truth)
    for frame, found in enumerate(regions):
        true = clip.region(frame)
        if frame == first or found.code == STARTED:  # The box that the tracker was given.
            found = true._replace(code=found.code)
        error = math.dist(true.box.centre, found.box.centre) if true.box and found.box else math.inf
        code = math.nan if found.code is None else found.code
        rows.append((bool(true.box), bool(found.box), overlap(true, found, bounds), error, code))
    counted, boxed, overlaps, errors, codes = map(np.array, zip(*rows, strict=True))
    return Outcome(clip, counted, boxed, overlaps, errors, codes)


def overlap(true: Region, found: Region, bounds: Size | None = None) -> float:
    """IoU. Where both are polygons, the tracker's must be convex."""
    if not (true.box and found.box):
        return 0.0
    if not (true.outline or found.outline):
        return iou(*(box.clipped(bounds) if bounds else box for box in (true.box, found.box)))
    a, b = true.outline or _corners(true.box), found.outline or _corners(found.box)
    if bounds:
        a, b = (_cut(shape, _corners(Box(0, 0, *bounds))) for shape in (a, b))
    common = abs(_area(_cut(a, b))) if _area(b) else 0.0
    return common / (abs(_area(a)) + abs(_area(b)) - common) if common else 0.0


def _corners(box: Box) -> Outline:
    return (box.x, box.y), (box.right, box.y), (box.right, box.bottom), (box.x, box.bottom)


def _edges(shape: Outline) -> list[tuple[tuple[float, float], tuple[float, float]]]:
    return list(zip(shape, shape[1:] + shape[:1], strict=True))


def _area(shape: Outline) -> float:
    """Its sign tells which way round the corners go."""
    return sum(x1 * y2 - x2 * y1 for (x1, y1), (x2, y2) in _edges(shape)) / 2


def _cut(shape: Outline, convex: Outline) -> Outline:
    """Sutherland and Hodgman's clipping. OpenCV's is float32, and for convex shapes alone."""
    inward = math.copysign(1, _area(convex))
    for (ax, ay), (bx, by) in _edges(convex):
        kept = []
        for (px, py), (qx, qy) in _edges(shape):
            p = inward * ((bx - ax) * (py - ay) - (by - ay) * (px - ax))
            q = inward * ((bx - ax) * (qy - ay) - (by - ay) * (qx - ax))
            if p >= 0:
                kept.append((px, py))
            if p * q < 0:
                kept.append((px + (qx - px) * p / (p - q), py + (qy - py) * p / (p - q)))
        shape = tuple(kept)
    return shape
