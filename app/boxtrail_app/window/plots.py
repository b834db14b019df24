"""A plot over frames, and its legend."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLabel

from boxtrail_app.window import theme
from boxtrail_app.window.timeline.axis import RIGHT


class Legend(QLabel):
    def __init__(self, left: int) -> None:
        super().__init__(textFormat=Qt.TextFormat.RichText)
        self.setProperty("dim", True)
        self.setContentsMargins(left, 0, RIGHT, 4)
        self.setMinimumWidth(1)

    def list_keys(self, keys: Iterable[tuple[str, Sequence[str], str]]) -> None:
        """Each key is a sign, the colours to repeat it in, and a name of ours."""
        parts = (
            "".join(f'<b style="color:{colour}">{sign}</b>' for colour in colours) + f" {name}"
            for sign, colours, name in keys
        )
        self.setText("&nbsp;&nbsp;&nbsp;&nbsp;".join(parts))


class FramePlot(pg.PlotWidget):  # type: ignore[misc]
    picked = Signal(int)  # a frame, by a click or a drag

    def __init__(self, left: int = 44) -> None:
        """`left` is the margin for the figures."""
        super().__init__(enableMenu=False)
        self.legend = Legend(left)
        self.setMinimumHeight(56)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        plot = self.getPlotItem()
        plot.layout.setContentsMargins(0, 0, RIGHT, 0)
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.setYRange(-0.1, 1.06, padding=0)
        for axis in map(plot.getAxis, ("left", "bottom")):
            axis.setStyle(maxTickLevel=0, tickLength=4)
        plot.getAxis("left").setWidth(left)
        plot.getAxis("left").setTicks([[(value, f"{value:g}") for value in (0, 0.5, 1, 1.5, 2)]])
        self.marker = pg.InfiniteLine(0)
        self.marker.setZValue(2)
        plot.addItem(self.marker)
        self.take_theme()

    def take_theme(self) -> None:
        colours, plot = theme.now(), self.getPlotItem()
        self.setBackground(colours.panel)
        plot.getViewBox().setBackgroundColor(colours.backdrop)
        for axis in map(plot.getAxis, ("left", "bottom")):
            axis.setPen(colours.line)
            axis.setTextPen(colours.dim)
        self.marker.setPen(colours.text)

    def curve(self, colour: str, width: int = 1, dashed: bool = False) -> pg.PlotCurveItem:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        curve = pg.PlotCurveItem(pen=pg.mkPen(colour, width=width, style=style))
        curve.setZValue(width - 1)
        self.addItem(curve)
        return curve

    def show_frames(self, frames: range) -> None:
        self.setXRange(frames.start - 0.5, frames.stop - 0.5, padding=0)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.mapToScene(event.position().toPoint())
        self.picked.emit(round(self.getPlotItem().getViewBox().mapSceneToView(QPointF(point)).x()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() and self.rect().contains(event.position().toPoint()):
            self.mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """The scene saw no press, so it is to see no release."""


def set_points(
    curve: pg.PlotCurveItem, frames: ArrayLike, values: ArrayLike, reach: int = 1
) -> None:
    """Only frames within `reach` of each other are joined."""
    xs = np.asarray(frames, float)
    joined = np.diff(xs, append=np.inf) <= reach
    curve.setData(xs, np.asarray(values, float), connect=joined, skipFiniteCheck=True)
