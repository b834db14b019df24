"""One object's boxes."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from boxtrail.geometry import Box


class Source(StrEnum):
    DRAWN = "drawn"
    TRACKED = "tracked"
    INTERPOLATED = "interpolated"


@dataclass(frozen=True, slots=True)
class Entry:
    """What a track holds on one frame."""

    box: Box
    source: Source = Source.DRAWN
    absent: bool = False
    """The box is not a label: the user marked the object outside, or the tracker lost it."""
    run: int | None = None
    confidence: float | None = None
    branch_scores: tuple[float, ...] = ()
    updated: tuple[bool, ...] = ()
    measures: Mapping[str, float] = field(default_factory=dict, hash=False)

    @property
    def is_mark(self) -> bool:
        """The user's own word, which no run changes: a keyframe or an outside mark."""
        return self.source is Source.DRAWN

    @property
    def is_lost(self) -> bool:
        return self.absent and not self.is_mark


@dataclass(frozen=True)
class Run:
    """What is needed to do a run again."""

    id: int
    tracker: str
    settings: str  # JSON
    seed: int
    weights: str  # as `Tracker.weights`
    keyframes: tuple[tuple[int, Box], ...]  # those it learned from
    legs: tuple[tuple[int, Box, range], ...]  # each one's origin frame, box there, and frames

    def leg_with(self, frame: int) -> tuple[int, Box, range] | None:
        return next((leg for leg in self.legs if frame in leg[2]), None)


@dataclass(frozen=True)
class Change:
    """An edit of one track. An entry of None removes; `stale` replaces the track's."""

    track: int
    entries: Mapping[int, Entry | None]
    stale: tuple[range, ...]


@dataclass
class Track:
    id: int
    label: str
    entries: dict[int, Entry] = field(default_factory=dict)
    stale: tuple[range, ...] = ()
    """Frames that await repair, newest first, each span leading away from its correction."""
    marks: list[int] = field(init=False)

    def __post_init__(self) -> None:
        self.marks = sorted(frame for frame, entry in self.entries.items() if entry.is_mark)

    def apply(self, change: Change) -> Change:
        """Returns the change that takes it back."""
        inverse = Change(self.id, {f: self.entries.get(f) for f in change.entries}, self.stale)
        for frame, entry in change.entries.items():
            if entry:
                self.entries[frame] = entry
            else:
                self.entries.pop(frame, None)
        if any(e and e.is_mark for e in (*change.entries.values(), *inverse.entries.values())):
            kept = [frame for frame in self.marks if frame not in change.entries]
            self.marks = sorted(kept + [f for f, e in change.entries.items() if e and e.is_mark])
        self.stale = change.stale
        return inverse

    def next_mark(self, frame: int, step: int) -> int | None:
        """The nearest mark after the frame or, with a step of -1, before it."""
        at = bisect_right(self.marks, frame) if step > 0 else bisect_left(self.marks, frame) - 1
        return self.marks[at] if 0 <= at < len(self.marks) else None

    def gap(self, frame: int, step: int, length: int) -> range:
        """The frames that lead from this one to the next mark, or to the video's end."""
        mark = self.next_mark(frame, step)
        return range(frame + step, (length if step > 0 else -1) if mark is None else mark, step)

    def is_outside(self, frame: int) -> bool:
        mark = self.next_mark(frame + 1, -1)
        return mark is not None and self.entries[mark].absent

    def is_stale(self, frame: int) -> bool:
        return any(frame in span for span in self.stale)

    def keyframes(self) -> list[int]:
        return [frame for frame in self.marks if not self.entries[frame].absent]

    def labels(self) -> dict[int, Box]:
        """The boxes that an export holds."""
        entries = sorted(self.entries.items())
        return {f: e.box for f, e in entries if not e.absent and not self.is_stale(f)}
