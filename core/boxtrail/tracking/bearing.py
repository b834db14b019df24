"""Where a tracker believes its object to be, and so where it looks next."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from boxtrail.geometry import Box, Size, blend
from boxtrail.tracking.settings import Settings
from boxtrail.tracking.windows import Window

CALM_SHIFT, CALM_SCORE = 0.15, 1.0
ROOM, ZOOM = 0.75, 0.3
"""A window serves a box centred this many sides inside it, at a log size this near its own."""


def kept_in_view(box: Box, size: Size) -> Box:
    """No smaller than two pixels, not much larger than the picture, and centred within it."""
    cx, cy = box.centre
    return Box.from_centre(
        min(max(cx, 0), size.width),
        min(max(cy, 0), size.height),
        min(max(box.w, 2), 1.5 * size.width),
        min(max(box.h, 2), 1.5 * size.height),
    )


@dataclass
class Bearing:
    box: Box
    settings: Settings
    misses: int = 0
    """Frames in a row on which the object was not seen."""
    calm: bool = False

    @property
    def wide(self) -> bool:
        return self.misses >= (self.settings.widen_after or math.inf)

    @property
    def window_side(self) -> int:
        looks = self.settings.features
        return looks.wide_window if self.wide else (self.calm and looks.calm_window) or looks.window

    def steer(self, towards: Box, share: float) -> None:
        moved = blend(self.box, towards, share)
        self.box = moved if self.misses else Box.from_centre(*self.box.centre, moved.w, moved.h)

    def is_served_by(self, window: Window) -> bool:
        (cx, cy, w, h), side = window.to_window(self.box), self.settings.features.target_side
        room, zoom = window.side / 2 - max(abs(cx), abs(cy)), math.log(math.sqrt(w * h) / side)
        return not self.misses and room >= ROOM * side and abs(zoom) <= ZOOM

    def believes(self, best: Sequence[float], score: float) -> bool:
        """Of the best candidate, given within its window."""
        distant = self.wide and math.hypot(*best[:2]) > self.settings.features.target_side / 2
        return score > (self.settings.found_score if distant else self.settings.lost_score)

    def advance(
        self, window: Window, best: Sequence[float], score: float, seen: bool, size: Size
    ) -> None:
        moved = math.dist(best[:2], window.to_window(self.box)[:2])
        self.calm = moved < CALM_SHIFT * self.settings.features.target_side and score > CALM_SCORE
        self.misses = 0 if seen else self.misses + 1
        if seen or not self.settings.holds:
            self.box = kept_in_view(window.to_picture(*best), size)
