"""Which frame is on screen: stepping, scrubbing and playing."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from boxtrail.video import Pixels, Video
from boxtrail_app.window.worker import Ending, Worker

SPEEDS = 0.1, 0.25, 0.5, 1.0, 2.0, 4.0
TICK_MS = 2


class Playhead(QObject):
    """`frame` and `picture` change together, so a box is never put on another frame's picture."""

    shown = Signal()
    steered = Signal()  # The user took the playhead, or began or ended playing.
    failed = Signal(str)

    def __init__(self, video: Video, frame: int, picture: Pixels, parent: QObject) -> None:
        super().__init__(parent)
        self._video, self.length = video, len(video)
        self.frame, self.picture = frame, picture
        self.wanted = frame
        """Where the playhead is going; `frame` follows once that is decoded."""
        self.held = False
        self._loader = Worker(self)
        self.speed = 1.0
        self._timer = QTimer(self)
        self._timer.setTimerType(Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._frame_due = 0.0

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def _period(self) -> float:
        return 1 / (self._video.rate * self.speed)

    def seek(self, frame: int) -> None:
        if not self.held:
            self._timer.stop()
            self._go(frame)
            self.steered.emit()

    def step(self, frames: int) -> None:
        self.seek(self.wanted + frames)

    def toggle_playing(self) -> None:
        if self.playing:
            self.seek(self.wanted)
        elif not self.held:
            self._go(0 if self.wanted == self.length - 1 else self.wanted)
            self._frame_due = time.perf_counter() + self._period
            self._timer.start(TICK_MS)
            self.steered.emit()

    def change_speed(self, steps: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)]
        self.steered.emit()

    def show(self, frame: int, picture: Pixels) -> None:
        """Show a frame that a run has decoded."""
        if not self.held:
            self._settle(frame)
            self._arrive((frame, picture))

    def hold(self, held: bool) -> None:
        """Keep the frame on screen while a box is being dragged on it."""
        self.held = held
        if held:
            self._settle(self.frame)
            self.shown.emit()

    def close(self) -> None:
        self._settle(self.frame)
        self._loader.finish()
        self._video.close()

    def _settle(self, frame: int) -> None:
        self._timer.stop()
        self._loader.abandon()
        self.wanted = frame

    def _go(self, frame: int) -> None:
        self.wanted = wanted = min(max(frame, 0), self.length - 1)

        def load(send: Callable[[tuple[int, Pixels]], None]) -> None:
            send((wanted, self._video.pixels(wanted)))

        if wanted != self.frame and not self._loader.busy:
            self._loader.submit(load, self._arrive, self._loaded)

    def _arrive(self, news: tuple[int, Pixels]) -> None:
        self.frame, self.picture = news
        self.shown.emit()

    def _loaded(self, ending: Ending) -> None:
        if ending.error:
            self._timer.stop()
            self.failed.emit(ending.error)
            self.shown.emit()
        else:
            self._go(self.wanted)  # Of the requests made meanwhile, only the newest.

    def _tick(self) -> None:
        """Every frame is shown: a slow decoder slows playing down, as a labeller must see all."""
        now = time.perf_counter()
        if self.wanted == self.length - 1:
            self.seek(self.wanted)
        elif now >= self._frame_due and not self._loader.busy:
            self._frame_due = max(self._frame_due + self._period, now)
            self._go(self.wanted + 1)
