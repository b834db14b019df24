"""Where a tracker believes its object to be, and so where it looks next."""

import math
from collections.abc import Sequence

from boxtrail.geometry import Box, Size, blend
from boxtrail.tracking.settings import Settings
from boxtrail.tracking.windows import Window

CALM_SHIFT, CALM_SCORE = 0.15, 1.0
ROOM, ZOOM = 0.75, 0.3
"""A window serves a box centred this many sides inside it, at a log size this near its own."""
WEAK_SCORE, SURE_SCORE = 0.0, 0.5
GROWTH_RATE = 0.3
SCOUT_LEAD = 1.0
"""A scout's find must beat the latest scores by this much."""
SCOUT_REACH = 1.3
"""In windows' sides."""


def kept_in_view(box: Box, size: Size) -> Box:
    """No smaller than two pixels, not much larger than the picture, and centred within it."""
    cx, cy = box.centre
    return Box.from_centre(
        min(max(cx, 0), size.width),
        min(max(cy, 0), size.height),
        min(max(box.w, 2), 1.5 * size.width),
        min(max(box.h, 2), 1.5 * size.height),
    )


class Bearing:
    def __init__(self, box: Box, settings: Settings) -> None:
        self.box, self._sure, self._settings = box, box, settings
        self.misses = self._weak = 0
        """Frames in a row on which the object was not seen, and on which its score was weak."""
        self._calm, self._velocity, self._level = False, (0.0, 0.0), SURE_SCORE
        self.growth = 0.0, 0.0
        """Of the logarithms of the width and the height, in a frame."""

    @property
    def wide(self) -> bool:
        return self.misses >= (self._settings.widen_after or math.inf)

    @property
    def window_side(self) -> int:
        looks = self._settings.features
        return (
            looks.wide_window if self.wide else (self._calm and looks.calm_window) or looks.window
        )

    @property
    def expected(self) -> Box:
        (dx, dy), lead = self._velocity, self._settings.lead
        return self.box._replace(x=self.box.x + lead * dx, y=self.box.y + lead * dy)

    def place_to_scout(self, size: Size) -> Box | None:
        """On every other weak frame: in turn where the object last was for sure, and around it."""
        looks, sure, turn = self._settings.features, self._sure, self._weak // 2
        if self._weak < (self._settings.scout_after or math.inf) or self._weak % 2:
            return None
        sides = looks.wide_window / looks.target_side - 1
        away = turn % 2 * min(0.4 + 0.15 * turn, SCOUT_REACH) * sides * sure.area**0.25
        dx, dy = math.cos(1.2 * turn) * sure.w**0.5, math.sin(1.2 * turn) * sure.h**0.5
        return kept_in_view(sure._replace(x=sure.x + away * dx, y=sure.y + away * dy), size)

    def jumps_to(self, box: Box, score: float) -> bool:
        """Takes what a scout found, if it is clearly the better."""
        if better := score > max(self._level + SCOUT_LEAD, self._settings.scout_score):
            self.box, self._velocity = box, (0.0, 0.0)
        return better

    def glide_to(self, box: Box) -> None:
        self._note_move(self.box, box)
        self.box = self._sure = box

    def steer(self, towards: Box, share: float) -> None:
        moved = blend(self.box, towards, share)
        self.box = moved if self.misses else Box.from_centre(*self.box.centre, moved.w, moved.h)

    def is_served_by(self, window: Window) -> bool:
        (cx, cy, w, h), side = window.to_window(self.box), self._settings.features.target_side
        room, zoom = window.side / 2 - max(abs(cx), abs(cy)), math.log(math.sqrt(w * h) / side)
        return not self.misses and room >= ROOM * side and abs(zoom) <= ZOOM

    def believes(self, best: Sequence[float], score: float) -> bool:
        """Of the best candidate, given within its window."""
        distant = self.wide and math.hypot(*best[:2]) > self._settings.features.target_side / 2
        return score > (self._settings.found_score if distant else self._settings.lost_score)

    def advance(
        self, window: Window, best: Sequence[float], score: float, seen: bool, size: Size
    ) -> None:
        settings, before, (dx, dy) = self._settings, self.box, self._velocity
        moved = math.dist(best[:2], window.to_window(self.expected)[:2])
        self._calm = moved < CALM_SHIFT * settings.features.target_side and score > CALM_SCORE
        if seen or not settings.holds:
            self.box = kept_in_view(window.to_picture(*best), size)
        if seen and not self.misses:
            self._note_move(before, self.box)
        else:
            self._velocity = 0.7 * dx, 0.7 * dy
        self.misses = 0 if seen else self.misses + 1
        self._weak = 0 if seen and score >= WEAK_SCORE else self._weak + 1
        if score < settings.alarm_score:
            self._weak = max(self._weak, settings.scout_after or 0)
        self._level = (self._level + score) / 2
        self._sure = self.box if score > SURE_SCORE else self._sure

    def _note_move(self, before: Box, after: Box) -> None:
        (x, y), (dx, dy), (dw, dh) = before.centre, self._velocity, self.growth
        self._velocity = (dx + after.centre[0] - x) / 2, (dy + after.centre[1] - y) / 2
        self.growth = (
            dw + GROWTH_RATE * (math.log(after.w / before.w) - dw),
            dh + GROWTH_RATE * (math.log(after.h / before.h) - dh),
        )
