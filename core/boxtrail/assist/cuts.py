"""Noticing a cut to another shot, where a tracker would settle on whatever is there."""

import numpy as np
from numpy.typing import NDArray

from boxtrail.geometry import Size
from boxtrail.video.pixels import Pixels, shrunk

ROWS, COLUMNS, SAMPLES = 12, 16, 4
UNLIKE, ALIKE = 0.5, 0.8
"""Correlations of consecutive thumbnails. A cut is a fall from alike to unlike: a wild camera
gives low ones too, but in a row."""


def _thumbnail(picture: Pixels) -> NDArray[np.float64]:
    samples = shrunk(picture, Size(COLUMNS * SAMPLES, ROWS * SAMPLES), smooth=False)
    cells = shrunk(samples, Size(COLUMNS, ROWS))
    return np.ravel(cells - cells.mean((0, 1)))


class CutDetector:
    def __init__(self) -> None:
        self._last: NDArray[np.float64] | None = None
        self._likeness = 1.0

    def is_cut(self, picture: Pixels) -> bool:
        """Give it each frame in turn."""
        last, calm = self._last, self._likeness > ALIKE
        self._last = now = _thumbnail(picture)
        if last is not None:
            # The floor makes two blank frames alike, whatever their noise.
            floor = 4.0 * len(now)
            energy = (float(now @ now) + floor) * (float(last @ last) + floor)
            self._likeness = (float(now @ last) + floor) / energy**0.5
        return calm and self._likeness < UNLIKE
