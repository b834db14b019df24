"""What a track holds on each frame, as the pixels of its lane."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage

from boxtrail.assist.review import DOUBTFUL, open_doubts
from boxtrail.document.records import TRACKED, Flags
from boxtrail.document.spans import covered
from boxtrail.document.track import Track
from boxtrail_app.window.theme import Colours

HEIGHT, TICK, HATCH = 14, 4, 6
STATES = "raised", "keyframe", "tracked", "interpolated", "checked", "stale", "lost"
"""The names of their colours. Where frames share a pixel, the latest of these shows."""


def _states(track: Track) -> NDArray[np.intp]:
    entries, labelled = track.entries, track.labelled
    cases = {
        "raised": track.drawn & track.absent,
        "keyframe": track.drawn,
        "lost": track.absent,
        "stale": ~labelled,
        "checked": entries.column("checked"),
        "tracked": entries.column("source") == TRACKED,
    }
    return np.select([*cases.values()], [*map(STATES.index, cases)], STATES.index("interpolated"))


class Lane:
    """A track on some frames, at a width in pixels."""

    def __init__(self, track: Track, frames: range, width: int) -> None:
        self._track, edges = track, frames.start + np.arange(width + 1) * len(frames) // width
        self._firsts = edges[:-1]
        self._starts = track.entries.frames.searchsorted(self._firsts)
        self._stops = track.entries.frames.searchsorted(np.maximum(edges[1:], self._firsts + 1))

    def image(self, colours: Colours) -> QImage:
        track, rows = self._track, np.arange(HEIGHT)[:, None]
        rgb = {name: QColor(colour).rgb() for name, colour in colours._asdict().items()}
        states = self._highest(_states(track))
        pixels = np.tile(np.array([rgb[name] for name in STATES], np.uint32)[states], (HEIGHT, 1))
        slanted: Flags = (np.arange(len(states)) + rows) % HATCH == 0
        pixels[slanted & track.outside(self._firsts) & (states == 0)] = rgb["disabled"]
        doubts = self._highest(open_doubts(track))
        heights = np.where(doubts >= DOUBTFUL, HEIGHT * (0.4 + 0.6 * doubts), 0)
        pixels[HEIGHT - rows <= heights] = rgb["doubtful"]
        pixels[:TICK, self._highest(track.drawn & ~track.absent) > 0] = rgb["keyframe"]
        occluded = covered(self._firsts, track.occluded) & (states > 0)
        pixels[HEIGHT // 2 - 1 : HEIGHT // 2 + 1, occluded] = rgb["backdrop"]
        return QImage(pixels.data, len(states), HEIGHT, QImage.Format.Format_RGB32).copy()

    def _highest(self, values: NDArray[Any]) -> NDArray[Any]:
        """Of the entries' values in each column, or 0 where it has none."""
        found = np.maximum.reduceat(np.r_[values[: self._stops[-1]], 0], self._starts)
        return np.where(self._stops > self._starts, found, 0)
