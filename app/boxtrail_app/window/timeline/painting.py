"""The timeline's picture: a ruler, and a lane for each object in view."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from boxtrail.document.spans import overlap
from boxtrail.document.track import Track
from boxtrail_app.window.theme import Colours
from boxtrail_app.window.timeline.axis import LEFT, FrameAxis, inner
from boxtrail_app.window.timeline.lanes import HEIGHT, Lane

RULER, ROW = 22, 20
NUMBER_EVERY, DIAMOND_EVERY = 70, 14
"""Pixels, at the least."""
Align = Qt.AlignmentFlag


@dataclass
class Painter:
    painter: QPainter
    axis: FrameAxis
    width: int
    colours: Colours

    def area(self, frames: range, top: float, height: float) -> QRectF:
        """Of those that are in view."""
        if not (frames := overlap(frames, self.axis.frames)):
            return QRectF()
        left, right = (
            self.axis.x_of(edge - 0.5, self.width) for edge in (frames.start, frames.stop)
        )
        return QRectF(left, top, max(right - left, 1), height)

    def ruler(self, complete: Sequence[range]) -> None:
        painter, frames, colours = self.painter, self.axis.frames, self.colours
        for span in complete:
            painter.fillRect(self.area(span, RULER - 5, 3), QColor(colours.interpolated))
        steps = (digit * 10**power for power in range(9) for digit in (1, 2, 5))
        step = next(s for s in steps if s * inner(self.width) >= NUMBER_EVERY * len(frames))
        painter.setPen(QColor(colours.dim))
        for frame in frames[-frames.start % step :: step]:
            x = round(self.axis.x_of(frame, self.width))
            painter.drawLine(QLineF(x, 6, x, RULER - 2))
            painter.drawText(
                QRectF(x + 4, 0, NUMBER_EVERY, RULER - 3), Align.AlignVCenter, str(frame)
            )

    def lanes(self, tracks: Sequence[Track], selected: int) -> None:
        painter, colours = self.painter, self.colours
        for at, track in enumerate(tracks):
            top = RULER + at * ROW
            if track.id == selected:
                painter.fillRect(QRectF(0, top, self.width, ROW), QColor(colours.highlight))
            painter.setOpacity(0.4 if track.hidden else 1)
            self._name(track, top)
            lane = Lane(track, self.axis.frames, inner(self.width))
            painter.drawImage(LEFT, top + (ROW - HEIGHT) // 2, lane.image(colours))
            self._diamonds(track, top + ROW / 2)
            painter.setOpacity(1)

    def playhead(self, frame: int, height: int) -> None:
        if frame in self.axis.frames:
            painter, x = self.painter, self.axis.x_of(frame, self.width)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(self.colours.text), 2))
            painter.drawLine(QLineF(x, 3, x, height))
            painter.setBrush(QColor(self.colours.text))
            painter.drawPolygon([QPointF(x - 4, 2), QPointF(x + 4, 2), QPointF(x, 6)])

    def _name(self, track: Track, top: int) -> None:
        painter, room = self.painter, QRectF(24, top, LEFT - 32, ROW)
        if track.entries:
            painter.setPen(QColor(self.colours.line))
            painter.setBrush(QColor(track.colour))
            painter.drawRect(QRectF(8, top + 5, 10, 10))
        name = track.name if track.entries else "No object yet"
        name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, LEFT - 32)
        painter.setPen(QColor(self.colours.text if track.entries else self.colours.dim))
        painter.drawText(room, Align.AlignVCenter, name)

    def _diamonds(self, track: Track, y: float) -> None:
        """For keyframes, as long as they do not crowd each other."""
        painter, frames, keys = self.painter, self.axis.frames, track.keyframes
        shown = keys[bisect_left(keys, frames.start) : bisect_left(keys, frames.stop)]
        room = (shown[-1] - shown[0]) * inner(self.width) / len(frames) if shown else 0
        if (len(shown) - 2) * DIAMOND_EVERY > room:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(self.colours.backdrop))
        painter.setBrush(QColor(self.colours.keyframe))
        for x in (self.axis.x_of(frame, self.width) for frame in shown):
            corners = (x - 6, y), (x, y - 7), (x + 6, y), (x, y + 7)
            painter.drawPolygon([QPointF(*corner) for corner in corners])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
