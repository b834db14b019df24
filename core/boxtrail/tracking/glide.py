"""Crossing a frame without the networks, where the object looks just as it did on the last."""

import math
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from boxtrail.geometry import Box
from boxtrail.tracking.bearing import Bearing, kept_in_view
from boxtrail.tracking.interface import Result, picture_size
from boxtrail.tracking.settings import GlideSettings
from boxtrail.tracking.windows import Window
from boxtrail.video import Pixels

SIDE, MATCHED, REACH = 32, 28, 12
"""The box is scaled to a square of this side. Its middle is matched, within so many pixels."""
GROWTH = 0.5
"""The box goes on growing at this share of its recent rate. Much of that rate is noise."""


class Glide:
    """From one frame that the networks saw clearly."""

    def __init__(self, frame: Pixels, box: Box, result: Result, settings: GlideSettings) -> None:
        """`box` is the one to go on from."""
        self._box, self._settings, self._done = box, settings, 0
        self._look = self._grey(frame, box.centre, MATCHED)
        self._result = replace(result, updated=(False,) * len(result.updated), insight=None)

    def over(self, frame: Pixels, bearing: Bearing) -> Result | None:
        """That frame's result with its box moved on, or None if this frame needs the networks."""
        self._done += 1
        if self._done > self._settings.frames:
            return None
        if not (shift := self._shift(frame, bearing.expected.centre)):
            return None
        size, (across, down) = picture_size(frame), shift
        wider, taller = (math.exp(rate * self._done * GROWTH) for rate in bearing.growth)
        kept, shown = (
            kept_in_view(Box.from_centre(x + across, y + down, box.w * wider, box.h * taller), size)
            for box in (self._box, self._result.box)
            for x, y in [box.centre]
        )
        bearing.glide_to(kept)
        return replace(self._result, box=shown)

    def _shift(self, frame: Pixels, guess: tuple[float, float]) -> tuple[float, float] | None:
        scene = self._grey(frame, guess, MATCHED + 2 * REACH)
        matches = cv2.matchTemplate(scene, self._look, cv2.TM_CCOEFF_NORMED)
        _, best, _, (x, y) = cv2.minMaxLoc(matches)
        if best < self._settings.match or REACH in (abs(x - REACH), abs(y - REACH)):
            return None
        across = x - REACH + _peak(*matches[y, x - 1 : x + 2].tolist())
        down = y - REACH + _peak(*matches[y - 1 : y + 2, x].tolist())
        box, (cx, cy) = self._box, self._box.centre
        return guess[0] - cx + across * box.w / SIDE, guess[1] - cy + down * box.h / SIDE

    def _grey(self, frame: Pixels, centre: tuple[float, float], side: int) -> NDArray[np.uint8]:
        window = Window(*centre, SIDE / self._box.w, SIDE / self._box.h, side)
        return np.asarray(cv2.cvtColor(window.cut(frame), cv2.COLOR_RGB2GRAY), np.uint8)


def _peak(before: float, best: float, after: float) -> float:
    """Where a parabola through three values is highest, from the middle one."""
    return (after - before) / (2 * (2 * best - before - after) + 1e-9)
