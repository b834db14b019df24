"""One object's boxes."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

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
    doubt: float | None = None
    """For a machine box: the chance that it overlaps the object by less than half."""
    checked: bool = False
    """The user has looked at this machine box and accepted it."""

    @property
    def is_mark(self) -> bool:
        """The user's own word, which no run changes: a keyframe or an outside mark."""
        return self.source is Source.DRAWN

    @property
    def is_anchor(self) -> bool:
        """A mark or a checked box. Runs start and end at these, and change neither."""
        return self.checked or self.is_mark

    @property
    def is_lost(self) -> bool:
        return self.absent and not self.is_mark


class Course(NamedTuple):
    """The frames that a run covered in one go."""

    origin: int
    box: Box  # on the origin
    frames: range
    far: Box | None = None  # for a gap that was filled: on the frame after the last


@dataclass(frozen=True)
class Run:
    """What is needed to do a run again."""

    id: int
    tracker: str
    settings: str  # JSON
    seed: int
    weights: str  # as `Tracker.weights`
    keyframes: tuple[tuple[int, Box], ...]  # those it learned from
    legs: tuple[Course, ...]

    def leg_with(self, frame: int) -> Course | None:
        return next((leg for leg in self.legs if frame in leg.frames), None)


@dataclass(frozen=True)
class Change:
    """An edit of one track. An entry of None removes; `stale` replaces the track's."""

    track: int
    entries: Mapping[int, Entry | None]
    stale: tuple[range, ...]


def _changed(frames: list[int], change: Change, listed: Callable[[Entry], bool]) -> list[int]:
    kept = [frame for frame in frames if frame not in change.entries]
    return sorted(kept + [frame for frame, e in change.entries.items() if e and listed(e)])


def _next(frames: list[int], frame: int, step: int) -> int | None:
    at = bisect_right(frames, frame) if step > 0 else bisect_left(frames, frame) - 1
    return frames[at] if 0 <= at < len(frames) else None


def _leading(frame: int, stop: int | None, step: int, length: int) -> range:
    return range(frame + step, (length if step > 0 else -1) if stop is None else stop, step)


@dataclass
class Track:
    id: int
    label: str
    entries: dict[int, Entry] = field(default_factory=dict)
    stale: tuple[range, ...] = ()
    """Frames that await repair, newest first, each span leading away from its correction."""
    marks: list[int] = field(init=False)
    anchors: list[int] = field(init=False)

    def __post_init__(self) -> None:
        self.anchors = sorted(frame for frame, entry in self.entries.items() if entry.is_anchor)
        self.marks = [frame for frame in self.anchors if self.entries[frame].is_mark]

    def apply(self, change: Change) -> Change:
        """Returns the change that takes it back."""
        inverse = Change(self.id, {f: self.entries.get(f) for f in change.entries}, self.stale)
        for frame, entry in change.entries.items():
            if entry:
                self.entries[frame] = entry
            else:
                self.entries.pop(frame, None)
        if any(e and e.is_anchor for e in (*change.entries.values(), *inverse.entries.values())):
            self.marks = _changed(self.marks, change, lambda entry: entry.is_mark)
            self.anchors = _changed(self.anchors, change, lambda entry: entry.is_anchor)
        self.stale = change.stale
        return inverse

    def next_mark(self, frame: int, step: int) -> int | None:
        """The nearest mark after the frame or, with a step of -1, before it."""
        return _next(self.marks, frame, step)

    def next_anchor(self, frame: int, step: int) -> int | None:
        return _next(self.anchors, frame, step)

    def to_mark(self, frame: int, step: int, length: int) -> range:
        """The frames that lead from this one to the next mark, or to the video's end."""
        return _leading(frame, self.next_mark(frame, step), step, length)

    def gap(self, frame: int, step: int, length: int) -> range:
        """The same up to the next anchor."""
        return _leading(frame, self.next_anchor(frame, step), step, length)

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
