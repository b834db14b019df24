"""What the inspector paints on the picture: a heat map, and each branch's own best box."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from boxtrail.tracking.interface import Insight
from boxtrail_app.window import theme
from boxtrail_app.window.branches import Line
from boxtrail_app.window.canvas.gestures import View


def coloured(shares: NDArray[np.floating], opacity: NDArray[np.floating] | float = 1.0) -> QImage:
    """Values from 0 to 1 in the inferno colours, which grow evenly lighter."""
    colours = cv2.applyColorMap((shares.clip(0, 1) * 255).astype(np.uint8), cv2.COLORMAP_INFERNO)
    pixels = np.dstack([colours, np.broadcast_to(opacity, shares.shape) * 255]).astype(np.uint8)
    height, width = shares.shape
    return QImage(pixels.data, width, height, QImage.Format.Format_ARGB32).copy()


@dataclass
class Overlay:
    hidden: set[int] = field(default_factory=set)
    focus: int | None = None
    """The branch for solo and for the heat map, or else all of them."""
    solo: bool = False
    heat: bool = False

    def shows(self, branch: int) -> bool:
        if self.solo and self.focus is not None:
            return branch == self.focus
        return branch not in self.hidden

    def paint_window(self, painter: QPainter, view: View, insight: Insight) -> None:
        region = QRectF(*view.to_screen(insight.region))
        if self.heat:
            heat = insight.heat.astype(np.float32)
            logits = heat[self.focus] if self.focus in range(len(heat)) else heat.mean(0)
            low = np.median(logits)
            shares = ((logits - low) / max(logits.max() - low, 1e-6)).clip(0, 1)
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(region, coloured(shares, 0.35 + 0.45 * shares))
            painter.restore()
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(QColor(theme.DARK.dim), 1, Qt.PenStyle.DotLine))
        painter.drawRect(region)

    def paint_boxes(
        self, painter: QPainter, view: View, insight: Insight, lines: Sequence[Line]
    ) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for branch, (box, line) in enumerate(zip(insight.boxes, lines, strict=True)):
            if self.shows(branch):
                painter.setPen(QPen(QColor(line.colour), 2.5 if branch == self.focus else 1.5))
                painter.drawRect(QRectF(*view.to_screen(box)))
