"""What every source of frames offers."""

import hashlib
import operator
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self, SupportsIndex

import numpy as np

from boxtrail.geometry import Size
from boxtrail.video.pixels import Picture, Pixels

Progress = Callable[[float], None]
"""Hears the share that is done, and may raise `Cancelled`."""

DEFAULT_RATE = 25.0
VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts", ".mpg"}
VIDEO_SUFFIXES |= {".mpeg", ".wmv", ".flv", ".mxf", ".ogv", ".gif", ".h264"}
IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}


def natural(file: Path) -> tuple[list[str | int], str]:
    """Sorts frame2 before frame10."""
    parts = re.split("([0-9]+)", file.stem.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], file.name


def no_progress(share: float) -> None:
    """The `Progress` of a caller that does not want to know."""


class Video(ABC):
    """Frames by number, from 0. One thread uses a video; `reopen` makes one for another."""

    path: Path
    size: Size
    rate = DEFAULT_RATE
    stretch = (1.0, 1.0)
    """Picture pixels to a stored pixel, across and down. Only anamorphic video differs from 1."""
    damage: str | None = None
    """Says so where only the first part of the file can be read."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _read(self, number: int) -> Picture: ...

    @abstractmethod
    def reopen(self) -> Self:
        """The same frames with a decoder and a cache of their own, without indexing again."""

    @abstractmethod
    def _stored_sizes(self) -> list[int]:
        """How many bytes each frame takes on disk."""

    @abstractmethod
    def close(self) -> None:
        """Let go of the decoder and the cache. A later read takes them up again."""

    @property
    def stored_size(self) -> Size:
        """Of the stored pixel grid, which annotation files measure in."""
        return Size(*(round(side / by) for side, by in zip(self.size, self.stretch, strict=True)))

    def files(self) -> list[Path]:
        """What the frames are read from."""
        return [self.path]

    def fingerprint(self) -> str:
        """Tells this video from another that took its name. Editing its tags does not change it."""
        digest = hashlib.sha256(np.array([*self.size, *self._stored_sizes()], "<u8").data)
        return digest.hexdigest()

    def __getitem__(self, index: SupportsIndex) -> Picture:
        """A new array each time, which the caller may change."""
        number = operator.index(index)
        if not -len(self) <= number < len(self):
            raise IndexError(f"{self.path.name} has frames 0 to {len(self) - 1}, not {number}.")
        return self._read(number % len(self))

    def pixels(self, number: int) -> Pixels:
        """For a reader who needs only a part of the frame, or a small copy."""
        return self._read(number)

    def __iter__(self) -> Iterator[Picture]:
        return map(self._read, range(len(self)))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
