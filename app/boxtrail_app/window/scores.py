"""The plot of each branch's score and the ensemble's."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLabel

from boxtrail.assist.follow import LOW_CONFIDENCE
from boxtrail_app.window import theme
from boxtrail_app.window.session import Session
from boxtrail_app.window.timeline import LEFT, RIGHT

MAX_FRAMES = 1000
"""A longer video is shown a page at a time, so a redraw costs the same in any."""
IDLE_MS, BUSY_MS = 30, 250
UPDATE_MARKS = -0.06
BRANCH_COLOURS = theme.SHALLOW_BRANCHES + theme.DEEP_BRANCHES


def legend() -> QLabel:
    def key(sign: str, colours: tuple[str, ...], name: str) -> str:
        return "".join(f'<b style="color:{c}">{sign}</b>' for c in colours) + f" {name}"

    keys = (
        key("━━", (theme.TEXT,), "Ensemble score"),
        key("━", theme.SHALLOW_BRANCHES, "One-layer branches"),
        key("━", theme.DEEP_BRANCHES, "Two-layer branches"),
        key("╍╍", (theme.LOST,), "Lost below"),
        key("╹╹╹", (theme.DIM,), "Updates"),
    )
    label = QLabel("&nbsp;&nbsp;&nbsp;&nbsp;".join(keys))
    label.setProperty("dim", True)
    label.setContentsMargins(LEFT, 0, RIGHT, 4)
    label.setMinimumWidth(1)
    return label


class ScorePlot(pg.PlotWidget):  # type: ignore[misc]
    paged = Signal(object)  # the range of frames that is shown

    def __init__(self, session: Session) -> None:
        super().__init__(background=theme.PANEL, enableMenu=False)
        self._session = session
        self._page = range(0)
        self._outdated = True
        self.setMinimumHeight(90)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        plot = self.getPlotItem()
        plot.layout.setContentsMargins(0, 0, RIGHT, 0)
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.setYRange(-0.1, 1.06, padding=0)
        plot.getViewBox().setBackgroundColor(theme.BACKDROP)
        for axis in map(plot.getAxis, ("left", "bottom")):
            axis.setPen(theme.LINE)
            axis.setTextPen(theme.DIM)
            axis.setStyle(maxTickLevel=0, tickLength=4)
        plot.getAxis("left").setWidth(LEFT)
        plot.getAxis("left").setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        dashes = pg.mkPen(theme.LOST, style=Qt.PenStyle.DashLine)
        plot.addItem(pg.InfiniteLine(LOW_CONFIDENCE, angle=0, pen=dashes))
        self.branch_curves = [self._curve(pg.mkPen(f"{colour}b0")) for colour in BRANCH_COLOURS]
        self.ensemble_curve = self._curve(pg.mkPen(theme.TEXT, width=2))
        self._updates = self._curve(pg.mkPen(theme.DIM))
        self._cursor = pg.InfiniteLine(0, pen=pg.mkPen(theme.TEXT))
        plot.addItem(self._cursor)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._refresh)
        session.edited.connect(self._edited)
        session.playhead.shown.connect(self._refresh_soon)
        self._refresh_soon()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.mapToScene(event.position().toPoint())
        frame = round(self.getPlotItem().getViewBox().mapSceneToView(QPointF(point)).x())
        self._session.playhead.seek(frame)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() and self.rect().contains(event.position().toPoint()):
            self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """The scene saw no press, so it is to see no release."""

    def _curve(self, pen: object) -> pg.PlotCurveItem:
        curve = pg.PlotCurveItem(pen=pen)
        self.addItem(curve)
        return curve

    def _edited(self, _: object) -> None:
        self._outdated = True
        self._refresh_soon()

    def _refresh_soon(self) -> None:
        if not self._timer.isActive():
            busy = self._session.runs.request or self._session.playhead.playing
            self._timer.start(BUSY_MS if busy else IDLE_MS)

    def _refresh(self) -> None:
        frame, length = self._session.playhead.frame, len(self._session.video)
        if frame not in self._page:
            start = max(min(frame - MAX_FRAMES // 2, length - MAX_FRAMES), 0)
            self._page, self._outdated = range(start, min(start + MAX_FRAMES, length)), True
            self.setXRange(self._page.start - 0.5, self._page.stop - 0.5, padding=0)
            self.paged.emit(self._page)
        self._cursor.setPos(frame)
        if self._outdated:
            self._outdated = False
            self._plot_page()

    def _plot_page(self) -> None:
        curves, entries = [self.ensemble_curve, *self.branch_curves], self._session.track.entries
        scored = [(f, e) for f in self._page if (e := entries.get(f)) and e.branch_scores]
        frames = np.array([frame for frame, _ in scored], float)
        scores = np.array([(entry.confidence, *entry.branch_scores) for _, entry in scored], float)
        joined = np.diff(frames, append=-1) == 1
        for curve, column in zip(curves, scores.reshape(-1, len(curves)).T, strict=True):
            curve.setData(frames, column, connect=joined, skipFiniteCheck=True)
        updates = np.repeat([float(frame) for frame, entry in scored if any(entry.updated)], 2)
        heights = np.resize([UPDATE_MARKS - 0.03, UPDATE_MARKS + 0.03], len(updates))
        self._updates.setData(updates, heights, connect="pairs")
