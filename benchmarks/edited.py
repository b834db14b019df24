"""Clips changed as they are read: the object vanishes, or the going gets harder."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from boxtrail import Box, Video
from boxtrail.geometry import Size
from boxtrail.video import Picture

COVER = 1.3
"""What hides the object is this many times its size."""
Hider = Callable[[Picture, Box], Picture]


class Edited(Video):
    path = Path("edited")

    def __init__(self, length: int, picture: Callable[[int], Picture]) -> None:
        self._length, self._picture = length, picture
        self.size = Size(*picture(0).shape[1::-1])

    @classmethod
    def of(cls, pictures: Sequence[Picture]) -> Self:
        return cls(len(pictures), pictures.__getitem__)

    def __len__(self) -> int:
        return self._length

    def _read(self, number: int) -> Picture:
        return self._picture(number)

    def _stored_sizes(self) -> list[int]:
        return []

    def reopen(self) -> Self:
        return self

    def close(self) -> None:
        """It holds nothing."""


def _area(picture: Picture, box: Box) -> tuple[slice, slice]:
    cover = Box.from_centre(*box.centre, box.w * COVER, box.h * COVER)
    cover = cover.clipped(Size(*picture.shape[1::-1]))
    return slice(int(cover.y), int(cover.bottom) + 1), slice(int(cover.x), int(cover.right) + 1)


def covered(picture: Picture, box: Box) -> Picture:
    """With another part of the scene."""
    area, edited = _area(picture, box), picture.copy()
    edited[area] = np.roll(picture, (len(picture) // 2, picture.shape[1] // 2), (0, 1))[area]
    return edited


def blanked(picture: Picture, box: Box) -> Picture:
    edited = picture.copy()
    edited[_area(picture, box)] = 110
    return edited


def erased(picture: Picture, box: Box) -> Picture:
    """Painted over from its surroundings, which leaves no edge."""
    area, mask = _area(picture, box), np.zeros(picture.shape[:2], np.uint8)
    mask[area] = 255
    shrink = min(32 / max(box.w, box.h), 1)  # Inpainting is slow.
    small, holes = (cv2.resize(x, None, fx=shrink, fy=shrink) for x in (picture, mask))
    painted = cv2.inpaint(small, cv2.dilate(holes, np.ones((3, 3))), 3, cv2.INPAINT_TELEA)
    edited = picture.copy()
    edited[area] = cv2.resize(painted, picture.shape[1::-1])[area]
    return edited


def slid(picture: Picture, shift: int) -> Picture:
    """Moved to the left."""
    return np.pad(picture, ((0, 0), (0, shift), (0, 0)), "edge")[:, shift:].copy()


def degraded(picture: Picture, box: Box, side: float) -> Picture:
    """As if the object were only `side` pixels across, in a poor recording."""
    shrink = min(side / box.area**0.5, 1)
    small = cv2.resize(picture, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    _, coded = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 50])
    decoded = np.asarray(cv2.imdecode(coded, cv2.IMREAD_COLOR))
    return np.asarray(cv2.resize(decoded, picture.shape[1::-1]), np.uint8)


HIDERS: dict[str, Hider] = {"covered": covered, "blanked": blanked, "erased": erased}
