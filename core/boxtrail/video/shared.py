"""One decoder for many readers that keep near each other."""

import threading
from typing import Self

from boxtrail.video.base import Video
from boxtrail.video.cache import FrameCache
from boxtrail.video.pixels import Picture, Pixels

CACHE_BYTES = 256 * 2**20


class SharedFrames(Video):
    """Any thread may read it."""

    def __init__(self, video: Video) -> None:
        self._video, self.path, self.size = video, video.path, video.size
        self.capacity = CACHE_BYTES // (video.size.width * video.size.height * 3)
        """How many frames it keeps at least."""
        self._cache: FrameCache[Pixels] = FrameCache(CACHE_BYTES)
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._video)

    def reopen(self) -> Self:
        return self

    def close(self) -> None:
        """The video stays its owner's."""

    def _stored_sizes(self) -> list[int]:
        return self._video._stored_sizes()

    def _read(self, number: int) -> Picture:
        return self.pixels(number)[:, :].copy()

    def pixels(self, number: int) -> Pixels:
        with self._lock:
            picture = self._cache.get(number)
            if picture is None:
                picture = self._video.pixels(number)
                self._cache.put(number, picture, picture.nbytes)
            return picture
