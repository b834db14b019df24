"""Which frames of a track most need a look."""

from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxtrail.document.document import Document
from boxtrail.document.entry import Entry
from boxtrail.document.track import Track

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
    track: int


def open_doubt(entry: Entry | None) -> float:
    """The doubt of a machine box that would be exported unchecked, or else `NOT_OPEN`."""
    if entry is None or entry.doubt is None or entry.absent or entry.is_anchor:
        return NOT_OPEN
    return entry.doubt


def open_doubts(track: Track) -> NDArray[np.float64]:
    """`open_doubt` for each entry in turn. Boxes that await repair have none."""
    doubts = track.entries.column("doubt")
    closed = ~track.labelled | track.drawn | track.entries.column("checked") | np.isnan(doubts)
    return np.where(closed, NOT_OPEN, doubts)


def stretches(track: Track) -> list[Stretch]:
    """The doubtful ones, worst first."""
    return _ranked(track, DOUBTFUL, BRIDGE)


def suggestion(track: Track) -> Stretch | None:
    """The worst stretch or, where none is doubtful, the gap with the most doubt."""
    return next(iter(stretches(track) or _ranked(track, 0.0, 0)), None)


class Ranking:
    """The stretches of all tracks. Only those of a track that has changed are worked out anew."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[Track, list[Stretch]]] = {}

    def of(self, track: Track) -> list[Stretch]:
        known = self._known.get(track.id)
        if not known or known[0].entries is not track.entries or known[0].stale != track.stale:
            self._known[track.id] = known = track, stretches(track)
        return known[1]

    def worst_first(self, document: Document) -> list[Stretch]:
        found = [stretch for track in document.tracks.values() for stretch in self.of(track)]
        return sorted(found, key=attrgetter("total"), reverse=True)


def _ranked(track: Track, least: float, bridge: int) -> list[Stretch]:
    doubts, frames = open_doubts(track), track.entries.frames
    listed = np.flatnonzero(doubts >= least)
    if not len(listed):
        return []
    # This count stays the same along frames that all have an open doubt.
    closed = (np.cumsum(doubts == NOT_OPEN) + frames - np.arange(len(frames)))[listed]
    breaks = np.flatnonzero((np.diff(listed) > bridge + 1) | (np.diff(closed) > 0))
    firsts, lasts = listed[np.r_[0, breaks + 1]], listed[np.r_[breaks, -1]]
    sums = np.r_[0, np.cumsum(doubts.clip(0))]
    totals = sums[lasts + 1] - sums[firsts]
    middles = (np.searchsorted(sums, sums[firsts] + totals / 2) - 1).clip(firsts, lasts)
    peaks = np.maximum.reduceat(doubts[listed], np.r_[0, breaks + 1])
    columns = (c.tolist() for c in (frames[firsts], frames[lasts], frames[middles], totals, peaks))
    found = [
        Stretch(range(first, last + 1), frame, total, peak, track.id)
        for first, last, frame, total, peak in zip(*columns, strict=True)
    ]
    return sorted(found, key=lambda stretch: -stretch.total)
