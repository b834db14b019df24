"""Which frames of a track most need a look."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxtrail.document.spans import ascending
from boxtrail.document.track import Entry, Track

DOUBTFUL = 0.1
"""From this doubt on, a box is listed for review."""
BRIDGE = 3
"""Doubtful frames with no more than this many between them make one stretch."""
NOT_OPEN = -1.0


class Stretch(NamedTuple):
    frames: range
    frame: int
    """Where one more box would help most: it splits the stretch's doubt in half."""
    total: float
    """The sum of its doubts."""
    peak: float


def open_doubt(entry: Entry | None) -> float:
    """The doubt of a machine box that would be exported unchecked, or else `NOT_OPEN`."""
    if entry is None or entry.doubt is None or entry.absent or entry.is_anchor:
        return NOT_OPEN
    return entry.doubt


class Doubts:
    """A track's open doubts as an array, so that ranking stays quick in a long video."""

    def __init__(self, track: Track, length: int) -> None:
        self._track, self._values = track, np.full(length, NOT_OPEN)
        self.take(track.entries)

    def take(self, entries: Mapping[int, Entry | None]) -> None:
        """Hear of an edit."""
        self._values[list(entries)] = [open_doubt(entry) for entry in entries.values()]

    def stretches(self) -> list[Stretch]:
        """The doubtful ones, worst first."""
        return _ranked(self._current(), DOUBTFUL, BRIDGE)

    def suggestion(self) -> Stretch | None:
        """The worst stretch or, where none is doubtful, the gap with the most doubt."""
        return next(iter(self.stretches() or _ranked(self._current(), 0.0, 0)), None)

    def _current(self) -> NDArray[np.float64]:
        values = self._values.copy()
        for span in map(ascending, self._track.stale):
            values[span.start : span.stop] = NOT_OPEN
        return values


def _ranked(doubts: NDArray[np.float64], least: float, bridge: int) -> list[Stretch]:
    frames = np.flatnonzero(doubts >= least)
    if not len(frames):
        return []
    closed = np.cumsum(doubts == NOT_OPEN)[frames]
    breaks = np.flatnonzero((np.diff(frames) > bridge + 1) | (np.diff(closed) > 0))
    firsts, lasts = frames[np.r_[0, breaks + 1]], frames[np.r_[breaks, -1]]
    sums = np.r_[0, np.cumsum(doubts.clip(0))]
    totals = sums[lasts + 1] - sums[firsts]
    middles = (np.searchsorted(sums, sums[firsts] + totals / 2) - 1).clip(firsts, lasts)
    peaks = np.maximum.reduceat(doubts[frames], np.r_[0, breaks + 1])
    columns = (column.tolist() for column in (firsts, lasts, middles, totals, peaks))
    found = [Stretch(range(a, b + 1), *rest) for a, b, *rest in zip(*columns, strict=True)]
    return sorted(found, key=lambda stretch: -stretch.total)
