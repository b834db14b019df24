"""A video file, read in place."""

import copy
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from boxtrail.errors import VideoError
from boxtrail.geometry import Size
from boxtrail.video.base import DEFAULT_RATE, Picture, Progress, Video
from boxtrail.video.cache import FrameCache
from boxtrail.video.decoder import Decoder
from boxtrail.video.index import CHECKED_FRAMES, build_index, decode
from boxtrail.video.source import Source

CACHE_BYTES = 128 * 2**20


class Upright(NamedTuple):
    """How a stream's frames become pictures."""

    unturned: Size
    turns: int

    @classmethod
    def of(cls, source: Source, first: av.VideoFrame) -> Self:
        width = round(first.width * (source.stream.sample_aspect_ratio or 1))
        return cls(Size(width, first.height), round(first.rotation / 90) % 4)

    def picture(self, frame: av.VideoFrame, converter: VideoReformatter) -> Picture:
        rgb = converter.reformat(frame, *self.unturned, "rgb24", threads=1)
        picture = np.rot90(rgb.to_ndarray(), self.turns)
        return np.array(picture, np.uint8, order="C", copy=True if rgb is frame else None)


def first_picture(path: Path) -> Picture | None:
    """The first that decodes, to look at while the index is made."""
    with closing(Source(path)) as source:
        for _, frame in decode(source, islice(source.packets(), CHECKED_FRAMES), 0):
            return Upright.of(source, frame).picture(frame, VideoReformatter())
    return None


class VideoFile(Video):
    def __init__(self, path: Path, progress: Progress) -> None:
        self.path = path
        self._index = build_index(path, progress)
        self._start_afresh()
        with closing(Source(path)) as source:
            self.rate = float(source.stream.average_rate or DEFAULT_RATE)
            self._upright = Upright.of(source, first := self._frame(0))
        self.size = self._upright.unturned
        self.stretch = self.size.width / first.width, 1.0
        if self._upright.turns % 2:
            self.size, self.stretch = Size(*self.size[::-1]), self.stretch[::-1]
        if self._index.damaged:
            self.damage = (
                f"{path.name} is cut off: its first {len(self)} frames can be read, "
                "and the rest is damaged."
            )

    def __len__(self) -> int:
        return len(self._index.order)

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_decoder": None, "_cache": None, "_converter": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        self.__dict__.update(state)
        self._start_afresh()

    def reopen(self) -> Self:
        return copy.copy(self)

    def _stored_sizes(self) -> list[int]:
        return [self._index.packets[ordinal].size for ordinal in self._index.order]

    def close(self) -> None:
        if self._decoder:
            self._decoder.close()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._decoder: Decoder | None = None
        # Frames are kept as decoded, half the size of RGB, and converted only when asked for.
        self._cache: FrameCache[av.VideoFrame] = FrameCache(CACHE_BYTES)
        self._converter = VideoReformatter()

    def _read(self, number: int) -> Picture:
        return self._upright.picture(self._frame(number), self._converter)

    def _frame(self, number: int) -> av.VideoFrame:
        frame = self._cache.get(number)
        if frame is None:
            try:
                self._decoder = self._decoder or Decoder(self.path, self._index)
                # A step backward would decode the same frames again, so keep those on the way.
                for found, passed in self._decoder.frames_to(number):
                    self._cache.put(found, passed, sum(p.buffer_size for p in passed.planes))
            except OSError as error:
                self.close()
                raise VideoError(f"Cannot read {self.path}: {error.strerror}.") from error
            frame = self._cache.get(number)
        if frame is None:
            raise VideoError(f"Frame {number} of {self.path.name} is damaged. Go on past it.")
        return frame
