"""One object: its boxes, and what is said about it."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter

import numpy as np

from boxtrail.document.entries import Entries
from boxtrail.document.records import DRAWN, Flags, Frames
from boxtrail.document.spans import covered
from boxtrail.geometry import Box

DEFAULT_LABEL = "object"
COLOURS = ("#f0e442", "#56b4e9", "#1fbf8f", "#e69f00", "#cc79a7", "#e8702a", "#3d8fe0", "#dddddd")
"""Okabe and Ito's colours for colour-blind readers, the dark ones lightened to show on video."""
Steps = tuple[tuple[int, str], ...]
"""Frames in order, each with the value that holds from there on."""


def _next(frames: list[int], frame: int, step: int) -> int | None:
    at = bisect_right(frames, frame) if step > 0 else bisect_left(frames, frame) - 1
    return frames[at] if 0 <= at < len(frames) else None


def _leading(frame: int, stop: int | None, step: int, length: int) -> range:
    return range(frame + step, (length if step > 0 else -1) if stop is None else stop, step)


@dataclass(frozen=True)
class Track:
    """It never changes: an edit gives a new one."""

    id: int
    label: str = DEFAULT_LABEL
    entries: Entries = field(default_factory=Entries)
    stale: tuple[range, ...] = ()
    """Frames that await repair, newest first, each span leading away from its correction."""
    occluded: tuple[range, ...] = ()
    attributes: Mapping[str, str] = field(default_factory=dict)
    """Values for the whole track."""
    changes: Mapping[str, Steps] = field(default_factory=dict)
    """Values that go by frame."""
    own_colour: str = ""
    locked: bool = False
    hidden: bool = False
    carried: Mapping[str, str] = field(default_factory=dict)
    """What CVAT said of the track that only goes back to CVAT."""

    @property
    def name(self) -> str:
        return f"{self.label} {self.id}"

    @property
    def colour(self) -> str:
        return self.own_colour or COLOURS[(self.id - 1) % len(COLOURS)]

    @cached_property
    def drawn(self) -> Flags:
        """For each entry in turn, as are `absent` and `labelled`."""
        return np.equal(self.entries.column("source"), DRAWN)  # type: ignore[no-any-return]

    @cached_property
    def absent(self) -> Flags:
        return self.entries.column("absent")

    @cached_property
    def labelled(self) -> Flags:
        """An export holds its box."""
        return ~(self.absent | covered(self.entries.frames, self.stale))

    @cached_property
    def marks(self) -> list[int]:
        return self._frames(self.drawn)

    @cached_property
    def keyframes(self) -> list[int]:
        return self._frames(self.drawn & ~self.absent)

    @cached_property
    def anchors(self) -> list[int]:
        return self._frames(self.drawn | self.entries.column("checked"))

    @cached_property
    def given(self) -> list[int]:
        """The anchors that have a box."""
        return self._frames((self.drawn | self.entries.column("checked")) & ~self.absent)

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
        return self.next_mark(frame + 1, -1) != _next(self.keyframes, frame + 1, -1)

    def outside(self, frames: Frames) -> Flags:
        """`is_outside` for many frames."""
        marks = self.entries.frames[self.drawn]
        gone: Flags = np.r_[False, self.absent[self.drawn]]
        return gone[marks.searchsorted(frames, "right")]

    def is_stale(self, frame: int) -> bool:
        return any(frame in span for span in self.stale)

    def is_occluded(self, frame: int) -> bool:
        return any(frame in span for span in self.occluded)

    def values(self, frame: int) -> dict[str, str]:
        """The attributes that have been given a value, as they are on this frame."""
        changed = {
            name: steps[at - 1][1]
            for name, steps in self.changes.items()
            if (at := bisect_right(steps, frame, key=itemgetter(0)))
        }
        return {**self.attributes, **changed}

    def labels(self) -> dict[int, Box]:
        """The boxes that an export holds."""
        boxes = self.entries.column("box")[self.labelled].tolist()
        return dict(zip(self._frames(self.labelled), map(Box._make, boxes), strict=True))

    def _frames(self, chosen: Flags) -> list[int]:
        return list(self.entries.frames[chosen].tolist())
