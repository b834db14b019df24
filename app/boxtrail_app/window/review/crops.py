"""Small pictures of a track's boxes, cut on a thread with its own decoder."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from boxtrail.batching import in_batches
from boxtrail.geometry import Box
from boxtrail.tracking.windows import Window
from boxtrail.video import Video
from boxtrail_app.window.pictures import screen_image
from boxtrail_app.window.worker import Ending, Worker

SIDE, CONTEXT = 128, 1.5
Crop = tuple[Box, QImage]


def surround(box: Box) -> Box:
    """The square of the picture that a box's crop shows."""
    side = max(box.w, box.h) * CONTEXT
    return Box.from_centre(*box.centre, side, side)


def _cut(video: Video, boxes: Mapping[int, Box], send: Callable[[dict[int, Crop]], None]) -> None:
    def crops() -> Iterator[tuple[int, Crop]]:
        for frame, box in boxes.items():
            zoom = SIDE / surround(box).w
            pixels = Window(*box.centre, zoom, zoom, SIDE).cut(video.pixels(frame))
            yield frame, (box, screen_image(pixels))

    for batch in in_batches(crops()):
        send(dict(batch))


class Crops(QObject):
    arrived = Signal()
    failed = Signal(str)

    def __init__(self, video: Video, parent: QObject) -> None:
        super().__init__(parent)
        self._video, self._worker = video, Worker(self)
        self.ready: dict[int, Crop] = {}

    def want(self, boxes: Mapping[int, Box]) -> None:
        """Only these are kept."""
        self.ready = {f: crop for f, crop in self.ready.items() if crop[0] == boxes.get(f)}
        missing = {frame: box for frame, box in boxes.items() if frame not in self.ready}
        self._worker.submit(partial(_cut, self._video, missing), self._take, self._end)

    def close(self) -> None:
        self._worker.abandon()
        self._worker.finish()
        self._video.close()

    def _take(self, crops: dict[int, Crop]) -> None:
        self.ready |= crops
        self.arrived.emit()

    def _end(self, ending: Ending) -> None:
        if ending.error:
            self.failed.emit(ending.error)
