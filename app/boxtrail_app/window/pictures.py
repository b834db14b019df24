"""Painting a video's pictures."""

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from boxtrail.geometry import Box, Size
from boxtrail.video.pixels import Pixels, shrunk
from boxtrail_app.window.theme import DARK


def screen_image(pixels: Pixels, zoom: float = 1.0) -> QImage:
    """The picture at no more than twice its size on screen, in the format Qt scales fastest."""
    height, width, _ = pixels.shape
    while (zoom := zoom * 2) <= 1 and min(height, width) > 1:
        height, width = height // 2, width // 2
    picture = np.ascontiguousarray(shrunk(pixels, Size(width, height)))
    image = QImage(picture.data, width, height, picture.strides[0], QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def paint_picture(painter: QPainter, image: QImage, where: Box, smooth: bool = True) -> None:
    """On the backdrop, which fills the rest of the widget."""
    painter.fillRect(painter.window(), QColor(DARK.backdrop))
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    painter.drawImage(QRectF(*where), image)
