"""The whole video as a lane that shows what each frame holds, and scrubs."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from boxtrail.document.spans import ascending
from boxtrail.document.track import Change, Entry, Source
from boxtrail_app.window import theme
from boxtrail_app.window.session import Session

LEFT, RIGHT = 44, 14
"""The margins of the frame axis, which the score plot shares."""
TOP, LANE = 9, 16
# Where frames share a pixel, the latest of these states shows.
EMPTY, TRACKED, INTERPOLATED, CHECKED, LOST, OUTSIDE, KEYFRAME = range(7)
COLOURS = [theme.RAISED, theme.TRACKED, theme.INTERPOLATED, theme.CHECKED]
COLOURS += [theme.LOST, theme.RAISED, theme.KEYFRAME]
PIXELS = np.array([QColor(colour).rgb() for colour in COLOURS], np.uint32)


def _state(entry: Entry | None) -> int:
    if entry is None:
        return EMPTY
    if entry.is_mark:
        return OUTSIDE if entry.absent else KEYFRAME
    if entry.absent or entry.checked:
        return LOST if entry.absent else CHECKED
    return TRACKED if entry.source is Source.TRACKED else INTERPOLATED


class Timeline(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._length = session, len(session.video)
        self._states = np.zeros(self._length, np.uint8)
        self._plotted = range(self._length)
        self._take(session.track.entries)
        self.setFixedHeight(2 * TOP + LANE)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setToolTip(
            "Drag to scrub. Yellow: keyframe. Blue: tracked. Green: interpolated. Orange: lost.\n"
            "Pink: doubtful, the taller the more. White: checked. Grey: awaits repair. "
            "Hatched: outside."
        )
        session.edited.connect(self._edited)
        session.ranked.connect(self.update)
        session.playhead.shown.connect(self.update)
        session.playhead.steered.connect(self.update)

    def x_of(self, frame: float) -> float:
        return LEFT + (frame + 0.5) * self._width() / self._length

    def mark_plotted(self, frames: range) -> None:
        """Underline the part of a long video that the plot shows."""
        self._plotted = frames
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        track, width = self._session.track, self._width()
        columns = np.maximum.reduceat(self._states, np.arange(width) * self._length // width)
        pixels = PIXELS[columns]
        with QPainter(self) as painter:
            lane = QImage(pixels.data, width, 1, QImage.Format.Format_RGB32)
            painter.drawImage(self._stretch(range(self._length)), lane)
            self._paint_doubts(painter)
            for span in track.stale:
                painter.fillRect(self._stretch(ascending(span)), QColor(theme.DISABLED))
            hatch = QBrush(QColor(theme.DIM), Qt.BrushStyle.BDiagPattern)
            for mark in np.flatnonzero(self._states == OUTSIDE).tolist():
                gone = range(mark, track.to_mark(mark, 1, self._length).stop)
                painter.fillRect(self._stretch(gone), hatch)
            if len(self._plotted) < self._length:
                underline = self._stretch(self._plotted).adjusted(0, LANE + 3, 0, 5)
                painter.fillRect(underline, QColor(theme.DIM))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_keyframes(painter)
            x = self.x_of(self._session.playhead.wanted)
            painter.setPen(QPen(QColor(theme.TEXT), 2))
            painter.drawLine(QLineF(x, 3, x, self.height()))
            painter.setBrush(QColor(theme.TEXT))
            painter.drawPolygon([QPointF(x - 4, 2), QPointF(x + 4, 2), QPointF(x, 6)])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._session.playhead.seek(
            int((event.position().x() - LEFT) * self._length // self._width())
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def _paint_doubts(self, painter: QPainter) -> None:
        """The worst, if there are more than pixels."""
        for stretch in self._session.stretches[: self._width()]:
            area = self._stretch(stretch.frames)
            area.setWidth(max(area.width(), 2))
            area.setTop(area.bottom() - LANE * (0.4 + 0.6 * stretch.peak))
            painter.fillRect(area, QColor(theme.DOUBTFUL))

    def _paint_keyframes(self, painter: QPainter) -> None:
        """Diamonds, as long as they do not crowd each other."""
        marks = self._session.track.marks
        if len(marks) * 10 > self._width():
            return
        painter.setPen(QColor(theme.BACKDROP))
        painter.setBrush(QColor(theme.KEYFRAME))
        for x in map(self.x_of, self._session.track.keyframes()):
            y = TOP + LANE / 2
            corners = (x - 6, y), (x, y - 7), (x + 6, y), (x, y + 7)
            painter.drawPolygon([QPointF(*corner) for corner in corners])

    def _width(self) -> int:
        return max(self.width() - LEFT - RIGHT, 1)

    def _stretch(self, frames: range) -> QRectF:
        left = self.x_of(frames.start - 0.5)
        return QRectF(left, TOP, self.x_of(frames.stop - 0.5) - left, LANE)

    def _edited(self, change: Change) -> None:
        self._take(change.entries)
        self.update()

    def _take(self, entries: Mapping[int, Entry | None]) -> None:
        self._states[list(entries)] = [_state(entry) for entry in entries.values()]
