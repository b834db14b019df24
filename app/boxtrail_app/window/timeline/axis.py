"""The frames that the timeline and the score plot show."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QWheelEvent

from boxtrail_app.window.playhead import Playhead

BUSY_MS = 250
"""The lanes and the plot follow a run at this pace. Painting them holds the tracker up."""
LEFT, RIGHT = 124, 14
"""The margins of the axis in both. The left one has the objects' names."""
FEWEST = 20
NOTCH, ZOOM = 120, 1.4


class FrameAxis(QObject):
    changed = Signal()

    def __init__(self, playhead: Playhead, parent: QObject) -> None:
        super().__init__(parent)
        self._playhead, self.length = playhead, playhead.length
        self.frames = range(self.length)
        self._followed = playhead.wanted
        playhead.steered.connect(self._follow)
        playhead.shown.connect(self._follow)

    def x_of(self, frame: float, width: int) -> float:
        """The middle of the frame, in a widget this wide."""
        return LEFT + (frame - self.frames.start + 0.5) * inner(width) / len(self.frames)

    def frame_at(self, x: float, width: int) -> int:
        frame = self.frames.start + int((x - LEFT) * len(self.frames) // inner(width))
        return min(max(frame, self.frames[0]), self.frames[-1])

    def show(self, start: int, count: int) -> None:
        count = min(max(count, FEWEST), self.length)
        start = min(max(start, 0), self.length - count)
        if (frames := range(start, start + count)) != self.frames:
            self.frames = frames
            self.changed.emit()

    def zoom(self, factor: float, about: int | None = None) -> None:
        """About a frame, or else the playhead."""
        frames, about = self.frames, self._playhead.wanted if about is None else about
        share = (about - frames.start + 0.5) / len(frames) if about in frames else 0.5
        count = max(round(len(frames) / factor), FEWEST)
        self.show(round(about + 0.5 - share * count), count)

    def wheel(self, event: QWheelEvent, width: int) -> None:
        """Zoom at the pointer or, sideways or with Shift, scroll."""
        across, down = event.angleDelta().x() / NOTCH, event.angleDelta().y() / NOTCH
        if abs(across) > abs(down) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            count = len(self.frames)
            self.show(self.frames.start - round((across or down) * count / 10), count)
        else:
            self.zoom(ZOOM**down, self.frame_at(event.position().x(), width))

    def _follow(self) -> None:
        """Turn the page when the playhead leaves it."""
        frame, before, count = self._playhead.wanted, self._followed, len(self.frames)
        self._followed = frame
        if frame != before and frame not in self.frames:
            self.show(frame - (count // 8 if frame > before else count * 7 // 8), count)


def inner(width: int) -> int:
    return max(width - LEFT - RIGHT, 1)
