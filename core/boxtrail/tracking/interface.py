"""What every tracker offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from boxtrail.errors import BoxtrailError
from boxtrail.geometry import Box, Size, checked_box
from boxtrail.video.pixels import Lazy, Picture, Pixels


class Gap(StrEnum):
    """The kinds of gap that a tracker has settings for."""

    USUAL = "usual"
    SHORT = "short"
    DISPUTED = "disputed"
    """A first pair of passes could not agree on it."""


class Example(NamedTuple):
    """A picture and the object's true box on it."""

    picture: Pixels
    box: Box
    others: Sequence[Box] = ()
    """Other objects on it, which the tracker learns to tell from its own."""

    def checked(self) -> "Example":
        box = checked_box(self.box, picture_size(self.picture))
        return Example(self.picture, box, [b for b in map(Box._make, self.others) if b.is_sound])


@dataclass(frozen=True, eq=False)
class Insight:
    """A look inside a tracker on one frame, before it learned from that frame."""

    boxes: tuple[Box, ...]
    """Each branch's own best candidate."""
    region: Box
    """The search window."""
    heat: NDArray[np.float16]
    """[branches, rows, columns]: the logit of a box centred on each cell of the region."""
    disagreement: NDArray[np.float32]
    """[branches, branches]: the share of pairs of top candidates that two branches order unlike."""
    crops: tuple[tuple[Picture, ...], ...] = ()
    """After an update: some of the positives that it learned from, and some of the negatives."""


@dataclass(frozen=True)
class Result:
    box: Box
    confidence: float
    """The ensemble's score, from 0 to 1."""
    branch_scores: tuple[float, ...]
    """Each branch's score for the box, from 0 to 1."""
    updated: tuple[bool, ...]
    """Which branches were trained after this frame."""
    measures: Mapping[str, float] = field(default_factory=dict, hash=False)
    """The tracker's own figures for this frame, by name."""
    insight: Insight | None = field(default=None, compare=False, repr=False)
    likeness: float = 1.0
    """About 1 while the box looks as the object has lately, and less after a sudden change."""
    resemblance: float = 1.0
    """The cosine between the box's features and those of the keyframe that is most alike."""
    seen: bool = True
    """The tracker took the box for the object, and did not just hold its place."""
    misfit: float = 0.0
    """How far out the refiner expects the box to be, as a share of its sides."""


def picture_size(picture: Pixels) -> Size:
    rgb = (
        isinstance(picture, np.ndarray) and picture.dtype == np.uint8 and picture.shape[2:] == (3,)
    )
    if not (rgb or isinstance(picture, Lazy)):
        raise BoxtrailError("A frame must be a height × width × 3 array of RGB uint8.")
    return Size(picture.shape[1], picture.shape[0])


class Tracker(ABC):
    name: str
    """As `create_tracker` takes it."""
    weights: str
    """The SHA-256 of its backbone's file and, each after a +, of its heads and its refiner."""
    calibration: str
    """What its models of doubt are named after."""
    inspecting = False
    """While this is set each result has an insight. It changes nothing else."""
    view: object = None
    """What the latest `update` saw of its frame, for a twin to `revisit`. None after a glide."""

    @property
    @abstractmethod
    def device(self) -> str:
        """Where it runs, and at what precision."""

    @property
    def notice(self) -> str:
        """Why it left the GPU, if it did."""
        return ""

    @property
    def cores(self) -> int:
        """How many of the processor's it may use."""
        return 1

    def keep_to(self, threads: int) -> None:  # noqa: B027
        """Have trackers use this many whenever the calling thread runs them."""

    def init(self, frame: Pixels, box: Iterable[float]) -> None:
        """Start afresh on the object that `box` (x, y, w, h) encloses in `frame`."""
        self.learn([Example(frame, checked_box(box, picture_size(frame)))])

    @abstractmethod
    def update(self, frame: Pixels) -> Result:
        """Find the object in the next frame, and learn from it."""

    @abstractmethod
    def learn(self, examples: Sequence[Example]) -> None:
        """Start afresh from several views of one object, positioned on the first."""

    @abstractmethod
    def move_to(self, example: Example) -> None:
        """Go on from this box, and learn from it as from a frame that was just tracked."""

    @abstractmethod
    def fork(self) -> Self:
        """A copy that goes on by itself, with its own memory and random generator."""

    @abstractmethod
    def twins(self, first: Example, last: Example, kind: Gap) -> tuple[Self, Self]:
        """Two copies that have also learned both ends of a gap, one positioned on each."""

    @abstractmethod
    def steer(self, towards: Box, share: float) -> None:
        """Move the size, and also the position of a lost object, this share of the way."""

    @abstractmethod
    def revisit(self, view: object) -> Result | None:
        """`update` without the backbone or learning, if the box is well inside a twin's view."""
