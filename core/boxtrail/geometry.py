"""Boxes, in float pixels of the upright picture, counted from 0."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxtrail.errors import BoxtrailError

MIN_SIDE = 1.0
MAX_OVERSIZE = 4
Boxes = NDArray[np.float64]
"""x, y, w and h along the last axis."""


class Size(NamedTuple):
    width: int
    height: int


class Box(NamedTuple):
    x: float
    y: float
    w: float
    h: float

    @classmethod
    def from_corners(cls, x1: float, y1: float, x2: float, y2: float) -> "Box":
        """The box between two opposite corners, given in any order."""
        return cls(min(x1, x2), min(y1, y2), abs(x2 - x1), abs(y2 - y1))

    @classmethod
    def from_centre(cls, cx: float, cy: float, w: float, h: float) -> "Box":
        return cls(cx - w / 2, cy - h / 2, w, h)

    @property
    def right(self) -> float:
        return self.x + self.w

    @property
    def bottom(self) -> float:
        return self.y + self.h

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h / 2

    @property
    def area(self) -> float:
        return self.w * self.h

    @property
    def is_sound(self) -> bool:
        return all(map(math.isfinite, self)) and self.w > 0 and self.h > 0

    def scaled(self, across: float, down: float) -> "Box":
        """The same box on a picture stretched by these factors."""
        return Box(self.x * across, self.y * down, self.w * across, self.h * down)

    def intersection(self, other: "Box") -> "Box":
        """What both boxes cover; its area is 0 where they are apart."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box(x, y, max(right - x, 0.0), max(bottom - y, 0.0))

    def reaches_edge(self, size: Size) -> bool:
        return min(self.x, self.y, size.width - self.right, size.height - self.bottom) <= 0

    def clipped(self, size: Size) -> "Box":
        return self.intersection(Box(0.0, 0.0, *size))


def iou(a: Box, b: Box) -> float:
    common = a.intersection(b).area
    return common / (a.area + b.area - common) if common else 0.0


def ious(a: Boxes, b: Boxes) -> NDArray[np.float64]:
    """`iou` for arrays of boxes that broadcast against each other."""
    common = intersections(a, b)[..., 2:].prod(-1)
    union = a[..., 2:].prod(-1) + b[..., 2:].prod(-1) - common
    return np.asarray(common / np.maximum(union, 1e-12))


def intersections(a: Boxes, b: Boxes) -> Boxes:
    corner = np.maximum(a[..., :2], b[..., :2])
    far = np.minimum(a[..., :2] + a[..., 2:], b[..., :2] + b[..., 2:])
    return np.concatenate([corner, (far - corner).clip(0)], -1)


def blend(a: Box, b: Box, share: float) -> Box:
    """The box `share` of the way from `a` to `b`."""
    return Box(*(start + (end - start) * share for start, end in zip(a, b, strict=True)))


def checked_box(numbers: Iterable[float], size: Size) -> Box:
    """A user's x, y, w, h as a box, refused unless it covers some of the picture."""
    values = [float(number) for number in numbers]
    if len(values) != len(Box._fields) or not all(map(math.isfinite, values)):
        raise BoxtrailError("A box is four numbers: x, y, width and height, in pixels.")
    box = Box(*values)
    name = ",".join(f"{value:g}" for value in box)
    if min(box.w, box.h) < MIN_SIDE:
        raise BoxtrailError(f"The box {name} is empty. Make it at least 1 pixel wide and high.")
    if not box.clipped(size).area:
        raise BoxtrailError(
            f"The box {name} is off the {size.width}×{size.height} picture. Put it on the object."
        )
    if max(box.w / size.width, box.h / size.height) > MAX_OVERSIZE:
        raise BoxtrailError(
            f"The box {name} is far larger than the {size.width}×{size.height} picture. "
            "Give it in pixels of this video."
        )
    return box
