"""One object's true boxes in one video."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from boxtrail.errors import BoxtrailError, FormatError
from boxtrail.formats.regions import Outline, Region
from boxtrail.geometry import Box, Size
from boxtrail.video import Video, open_video


@dataclass(frozen=True)
class Clip:
    name: str
    labels: Path
    """The file that the boxes came from."""
    video: Path | None
    """Scoring result files needs none."""
    truth: Mapping[int, Box]
    """By frame from 0, where the object is in view and labelled."""
    rows: int | None = None
    """How many frames the file covers, where it has a row for each."""
    first_pixel: int = 1
    """What the data set, and so its result files, count pixels from."""
    skipped: int = 0
    """The video has this many frames before the clip's frame 0."""
    whole: bool = True
    """The rows cover the whole video. OTB labels only a part of a few."""
    protocol: str = "otb"
    """How its data set is scored."""
    attributes: Mapping[str, frozenset[int] | None] = field(default_factory=dict)
    """Each with its frames, where it is not for the whole clip."""
    outlines: Mapping[int, Outline] = field(default_factory=dict)
    """VOT's polygons, which the boxes enclose."""
    fingerprint: str | None = None
    """A project's, whose boxes are on the upright picture and not on the stored pixel grid."""

    @cached_property
    def source(self) -> Path:
        """The same for all clips of one video."""
        return (self.video or self.labels).resolve()

    @cached_property
    def length(self) -> int:
        return self.rows or max(self.truth) + 1

    @property
    def files(self) -> list[Path]:
        return [self.labels, self.source]

    def region(self, frame: int) -> Region:
        return Region(self.truth.get(frame), self.outlines.get(frame, ()))

    def open(self) -> Video:
        """The video, once it is known to fit the boxes."""
        if self.video is None:
            raise BoxtrailError(f"There is no video or folder of images for {self.labels}.")
        video = open_video(self.video)
        needed = self.skipped + self.length
        if len(video) < needed or (self.rows and self.whole and len(video) != needed):
            raise FormatError(
                f"{self.labels} covers {needed} frames, but {self.video} has {len(video)}. "
                "Is it another's?"
            )
        if self.fingerprint and self.fingerprint != video.fingerprint():
            raise FormatError(f"{self.labels} was made for a different video than {self.video}.")
        return video

    def stretch(self, video: Video) -> tuple[float, float]:
        """What takes these boxes onto the video's pictures."""
        return (1.0, 1.0) if self.fingerprint else video.stretch

    def bounds(self, video: Video) -> Size:
        """The picture's size in the pixels of these boxes."""
        return video.size if self.fingerprint else video.stored_size
