"""The inspector's figures: disagreement, diversity over time, the update raster and the crops."""

from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from boxtrail.document.entry import Entry
from boxtrail.tracking.interface import Result
from boxtrail_app.window import theme
from boxtrail_app.window.branches import MEASURES, Line, branch_lines
from boxtrail_app.window.inspector.inspection import Inspection
from boxtrail_app.window.inspector.overlay import coloured
from boxtrail_app.window.pictures import screen_image

SPAN = 120
"""Frames on the time axis."""
LEFT, TITLE, GAP = 26, 20, 8
MATRIX, CURVE, RASTER = 120, 44, 70
UNRELATED = 0.5
"""The disagreement of two branches that order candidates independently."""
History = Mapping[int, Result | Entry]
Align = Qt.AlignmentFlag


class Figures(QWidget):
    picked = Signal(int)  # a frame

    def __init__(self, inspection: Inspection) -> None:
        super().__init__()
        self._inspection, self._frames, self._timed = inspection, range(1), QRectF()
        self.setMinimumSize(280, 4 * (TITLE + GAP) + MATRIX + CURVE + RASTER + 72)
        self.setToolTip(
            "Disagreement is the share of pairs, among the 32 best candidates, that two branches\n"
            "put in opposite order. Diversity is its mean. Click the time axis to go to a frame."
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        inspection, length = self._inspection, len(self._inspection.session.video)
        start = max(min(inspection.frame - SPAN * 3 // 4, length - SPAN), 0)
        self._frames = range(start, min(start + SPAN, length))
        if not (history := inspection.history(self._frames)):
            return
        lines = branch_lines(inspection.run, len(next(iter(history.values())).branch_scores))
        self._top = 0.0
        with QPainter(self) as painter:
            if len(lines) > 1:
                self._paint_matrix(painter, lines)
            top = self._top
            self._paint_curve(painter, history)
            self._paint_raster(painter, history, lines)
            self._timed = QRectF(LEFT, top, self.width() - LEFT, self._top - top)
            self._paint_crops(painter, history)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._timed.contains(event.position()):
            share = (event.position().x() - LEFT) / self._timed.width()
            self.picked.emit(self._frames.start + int(share * len(self._frames)))

    def _section(self, painter: QPainter, title: str, note: str, height: float) -> QRectF:
        head = QRectF(0, self._top, self.width(), TITLE)
        self._write(painter, head, title, theme.now().text, Align.AlignLeft)
        self._write(painter, head, note, theme.now().dim, Align.AlignRight)
        self._top += TITLE + height + GAP
        return QRectF(LEFT, head.bottom(), self.width() - LEFT, height)

    @staticmethod
    def _write(painter: QPainter, area: QRectF, text: str, colour: str, side: Align) -> None:
        painter.setPen(QColor(colour))
        painter.drawText(area, side | Align.AlignVCenter | Qt.TextFlag.TextDontClip, text)

    def _x(self, frame: float) -> float:
        return LEFT + (frame - self._frames.start) * (self.width() - LEFT) / len(self._frames)

    def _time_axis(self, painter: QPainter, area: QRectF) -> None:
        painter.fillRect(area, QColor(theme.now().backdrop))
        painter.setPen(QColor(theme.now().disabled))
        x = self._x(self._inspection.frame + 0.5)
        painter.drawLine(QLineF(x, area.top(), x, area.bottom()))

    def _swatches(self, painter: QPainter, area: QRectF, lines: Sequence[Line]) -> float:
        """Branch colours down the left of an area. Gives a row's height."""
        row = area.height() / len(lines)
        for at, line in enumerate(lines):
            painter.fillRect(QRectF(LEFT - 10, area.top() + at * row, 7, row - 1), line.colour)
        return row

    def _paint_matrix(self, painter: QPainter, lines: Sequence[Line]) -> None:
        area = self._section(painter, "Disagreement", "on the top candidates", MATRIX)
        square = QRectF(LEFT, area.top() + 10, MATRIX - 10, MATRIX - 10)
        cell = self._swatches(painter, square, lines)
        for at, line in enumerate(lines):
            painter.fillRect(QRectF(LEFT + at * cell, area.top(), cell - 1, 7), line.colour)
        painter.fillRect(square, QColor(theme.now().backdrop))
        if insight := self._inspection.insight:
            painter.drawImage(square, coloured(insight.disagreement / UNRELATED))
        scale = QRectF(square.right() + 14, square.top(), 8, square.height())
        painter.drawImage(scale, coloured(np.linspace(1, 0, 64)[:, None]))
        for y, text in (
            (scale.top(), "0.5, unrelated"),
            (scale.bottom() - 14, "0, the same order"),
        ):
            self._write(
                painter, QRectF(scale.right() + 6, y, 1, 14), text, theme.now().dim, Align.AlignLeft
            )

    def _paint_curve(self, painter: QPainter, history: History) -> None:
        known = next(iter(history.values())).measures
        name = "continuity" if "continuity" in known else "diversity"
        values = {f: found.measures[name] for f, found in history.items() if name in found.measures}
        now = values.get(self._inspection.frame)
        title = MEASURES[name].name if name in MEASURES else "Diversity over time"
        area = self._section(painter, title, "" if now is None else f"now {now:.2f}", CURVE)
        self._time_axis(painter, area)
        highest = np.ceil(max([*values.values(), 0.1]) * 10) / 10
        for y, text in ((area.top(), f"{highest:g}"), (area.bottom() - 12, "0")):
            self._write(
                painter, QRectF(0, y, LEFT - 3, 12), text, theme.now().dim, Align.AlignRight
            )
        points = {
            frame: QPointF(self._x(frame + 0.5), area.bottom() - value / highest * CURVE)
            for frame, value in values.items()
        }
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(theme.now().text))
        painter.drawLines([QLineF(p, points[f + 1]) for f, p in points.items() if f + 1 in points])
        painter.restore()

    def _paint_raster(self, painter: QPainter, history: History, lines: Sequence[Line]) -> None:
        note = f"frames {self._frames.start}–{self._frames[-1]}"
        title = "Branches trained" if len(lines) > 1 else "Updates"
        area = self._section(painter, title, note, min(RASTER, 14 * len(lines)))
        self._time_axis(painter, area)
        row, width = self._swatches(painter, area, lines), max(self._x(1) - self._x(0), 2)
        for frame, found in history.items():
            for at in np.flatnonzero(found.updated).tolist():
                mark = QRectF(self._x(frame), area.top() + at * row, width, row - 1)
                painter.fillRect(mark, lines[at].colour)

    def _paint_crops(self, painter: QPainter, history: History) -> None:
        """Of the update on this frame, or of the last one before it."""
        run, now = self._inspection.run, self._inspection.frame
        step = leg.frames.step if run and (leg := run.leg_with(now)) else 1
        earlier = (f for f in range(now, now - step * SPAN, -step) if f in history)
        update = next((frame for frame in earlier if any(history[frame].updated)), None)
        insight = None if update is None else self._inspection.trace.insights.get(update)
        note = "no update yet" if update is None else f"update at frame {update}"
        area = self._section(painter, "Learned from", note, 0)
        if not (insight and insight.crops):
            return
        count, room = len(insight.crops[0]), self.height() - area.top() - GAP
        side, rows = max((min(area.width() * n / count, room / 2 / n), n) for n in (1, 2))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for at, (sign, crops) in enumerate(zip("+−", insight.crops, strict=True)):
            top = area.top() + at * (rows * side + GAP)
            self._write(
                painter, QRectF(0, top, LEFT - 8, side), sign, theme.now().text, Align.AlignRight
            )
            for place, crop in enumerate(crops):
                row, column = divmod(place, count // rows)
                tile = QRectF(LEFT + column * side, top + row * side, side - 2, side - 2)
                painter.drawImage(tile, screen_image(crop))
