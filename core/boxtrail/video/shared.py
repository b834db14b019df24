"""One decoder for many readers that keep near each other."""

import threading
from typing import Self

from boxtrail.video.base import Picture, Video
from boxtrail.video.cache import FrameCache

CACHE_BYTES = 256 * 2**20


class SharedFrames(Video):
    """Any thread may read it. The readers get the same arrays, and must not change them."""

    def __init__(self, video: Video) -> None:
        self._video, self.path, self.size = video, video.path, video.size
        self.capacity = CACHE_BYTES // (video.size.width * video.size.height * 3)
        """How many frames it keeps."""
        self._cache: FrameCache[Picture] = FrameCache(CACHE_BYTES)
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
        with self._lock:
            picture = self._cache.get(number)
            if picture is None:
                picture = self._video[number]
                self._cache.put(number, picture, picture.nbytes)
            return picture
