"""What a track holds on one frame."""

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


OUTSIDE = Entry(Box(0.0, 0.0, 0.0, 0.0), absent=True)
