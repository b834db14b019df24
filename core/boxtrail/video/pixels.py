"""A frame's pixels, which may be made only where they are needed.

A tracker looks at a small part of a large frame, and the screen shows a small copy. Turning all of
it into RGB would take about half as long as tracking it.
"""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from boxtrail.geometry import Size

Picture = NDArray[np.uint8]
"""Height × width × 3, RGB, upright."""


class Lazy(ABC):
    """Stands for a picture. Any thread may read it."""

    shape: tuple[int, int, int]
    nbytes: int

    @abstractmethod
    def __getitem__(self, area: tuple[slice, slice]) -> Picture:
        """Those rows and columns of it, given without steps."""

    @abstractmethod
    def shrunk(self, size: Size, smooth: bool) -> Picture: ...


Pixels = Picture | Lazy
"""Not to be changed, as others may hold the same."""


def shrunk(pixels: Pixels, size: Size, smooth: bool = True) -> Picture:
    """The whole picture at this size: by means of its pixels or, if not `smooth`, by samples."""
    if pixels.shape[1::-1] == size:
        return pixels[:, :]
    if isinstance(pixels, Lazy):
        return pixels.shrunk(size, smooth)
    import cv2  # Slow to import, and the first frame's preview does without it.

    # Halving is many times as quick as OpenCV's mean over an area of any other size.
    while smooth and pixels.shape[1] >= 4 * size.width:
        half = pixels.shape[1] // 2, max(pixels.shape[0] // 2, 1)
        pixels = np.asarray(cv2.resize(pixels, half), np.uint8)
    method = cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST
    return np.asarray(cv2.resize(pixels, size, interpolation=method), np.uint8)
