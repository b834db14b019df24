"""What is known of the video that some boxes are for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from boxtrail.errors import FormatError
from boxtrail.geometry import Size
from boxtrail.video import Video

MAX_FRAMES = 10_000_000
"""Stands in for the length of a video that is not at hand."""


@dataclass(frozen=True)
class Scene:
    """From the video itself or, without one, from what an annotation file says of it."""

    name: str = "video"
    length: int | None = None
    size: Size | None = None  # of the stored pixel grid
    rate: float | None = None
    stretch: tuple[float, float] = (1.0, 1.0)
    images: Sequence[str] = ()
    """Each frame's file name, where the frames are images."""
    sizes: Mapping[int, Size] = field(default_factory=dict)
    """By frame, for a set of images that differ in size."""
    at_hand: bool = False

    @classmethod
    def of(cls, video: Video) -> Self:
        size = video.stored_size
        images = [file.name for file in video.files()] if video.path.is_dir() else []
        return cls(video.path.name, len(video), size, video.rate, video.stretch, images, {}, True)

    def size_of(self, frame: int = 0) -> Size:
        if size := self.sizes.get(frame, self.size):
            return size
        raise FormatError("The picture's size is needed, and no file gives it. Add --video.")
