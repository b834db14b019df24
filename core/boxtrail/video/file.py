"""A video file, read in place."""

import copy
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Self
from weakref import WeakValueDictionary

import av
from av.video.reformatter import VideoReformatter

from boxtrail.errors import VideoError
from boxtrail.video.base import DEFAULT_RATE, Progress, Video
from boxtrail.video.cache import FrameCache
from boxtrail.video.decoded import Decoded, Upright
from boxtrail.video.decoder import Decoder
from boxtrail.video.index import CHECKED_FRAMES, build_index, decode
from boxtrail.video.pixels import Picture, Pixels
from boxtrail.video.source import Source

CACHE_BYTES = 128 * 2**20
BACKWARD_FRAMES, BACKWARD_BYTES = 32, 400 * 2**20
"""The cache of a reader who has had to go back grows to so many frames, within so many bytes."""


def first_picture(path: Path) -> Picture | None:
    """The first that decodes, to look at while the index is made."""
    with closing(Source(path)) as source:
        for _, frame in decode(source, islice(source.packets(), CHECKED_FRAMES), 0):
            return Decoded(frame, Upright.of(source, frame)).picture()
    return None


class VideoFile(Video):
    def __init__(self, path: Path, progress: Progress) -> None:
        self.path = path
        self._index = build_index(path, progress)
        self._alive: WeakValueDictionary[int, Decoded] = WeakValueDictionary()
        """The frames that any copy has decoded, and that anyone still holds."""
        self._start_afresh()
        [(_, first)] = self._decode(0)
        with closing(Source(path)) as source:
            self.rate = float(source.stream.average_rate or DEFAULT_RATE)
            self._upright = upright = Upright.of(source, first)
        self._frame_bytes = self._keep(0, first).nbytes
        self.size, across = upright.turned(upright.unturned), upright.unturned.width / first.width
        self.stretch = (1.0, across) if upright.turns % 2 else (across, 1.0)
        if self._index.damaged:
            self.damage = (
                f"{path.name} is cut off: its first {len(self)} frames can be read, "
                "and the rest is damaged."
            )

    def __len__(self) -> int:
        return len(self._index.order)

    def __getstate__(self) -> dict[str, object]:
        return self.__dict__ | dict.fromkeys(["_decoder", "_cache", "_converter", "_alive"])

    def __setstate__(self, state: dict[str, object]) -> None:
        self.__dict__.update(state, _alive=WeakValueDictionary())
        self._start_afresh()

    def reopen(self) -> Self:
        twin = copy.copy(self)
        twin._alive = self._alive
        return twin

    def _stored_sizes(self) -> list[int]:
        return [self._index.packets[ordinal].size for ordinal in self._index.order]

    def close(self) -> None:
        if self._decoder:
            self._decoder.close()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._decoder: Decoder | None = None
        self._cache: FrameCache[Decoded] = FrameCache(CACHE_BYTES)
        self._converter = VideoReformatter()

    def _read(self, number: int) -> Picture:
        return self._frame(number).picture(self._converter)

    def pixels(self, number: int) -> Pixels:
        frame = self._frame(number)
        return frame if frame.converts_in_parts else self._read(number)

    def _frame(self, number: int) -> Decoded:
        if frame := self._cache.get(number) or self._alive.get(number):
            return frame
        if self._decoder and 0 <= self._decoder.at - number <= self._kept + BACKWARD_FRAMES:
            wanted = min(BACKWARD_FRAMES * self._frame_bytes, BACKWARD_BYTES)
            self._cache.cap = max(CACHE_BYTES, wanted)
        # A step backward would decode the same frames again, so keep those on the way.
        for found, passed in self._decode(number, self._kept):
            frame = self._keep(found, passed)
        assert frame
        return frame

    @property
    def _kept(self) -> int:
        return self._cache.cap // self._frame_bytes

    def _keep(self, number: int, frame: av.VideoFrame) -> Decoded:
        decoded = self._alive[number] = Decoded(frame, self._upright)
        self._cache.put(number, decoded, decoded.nbytes)
        return decoded

    def _decode(self, number: int, before: int = 0) -> Iterator[tuple[int, av.VideoFrame]]:
        """As `Decoder.frames_to`, but it ends with that frame or with an error."""
        try:
            self._decoder = self._decoder or Decoder(self.path, self._index)
            for found, frame in self._decoder.frames_to(number, before):
                yield found, frame
                if found == number:
                    return
        except OSError as error:
            self.close()
            raise VideoError(f"Cannot read {self.path}: {error.strerror}.") from error
        raise VideoError(f"Frame {number} of {self.path.name} is damaged. Go on past it.")
