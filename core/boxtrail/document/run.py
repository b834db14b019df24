"""The record of a run."""

from dataclasses import dataclass
from typing import NamedTuple

from boxtrail.geometry import Box


class Course(NamedTuple):
    """The frames that a run covered in one go."""

    origin: int
    box: Box  # on the origin
    frames: range
    far: Box | None = None  # for a gap that was filled: on the frame after the last


@dataclass(frozen=True)
class Run:
    """What is needed to do a run again. A run of many objects has one of these for each."""

    id: int
    tracker: str
    settings: str  # JSON
    seed: int
    weights: str  # as `Tracker.weights`
    keyframes: tuple[tuple[int, Box], ...]  # those it learned from
    legs: tuple[Course, ...]
    track: int = 1
    others: str = "[]"  # JSON: pairs of a frame and the other objects' boxes that it saw there

    def leg_with(self, frame: int) -> Course | None:
        return next((leg for leg in self.legs if frame in leg.frames), None)
