"""Painting a video's pictures."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from boxtrail.geometry import Box
from boxtrail.video import Picture
from boxtrail_app.window.theme import DARK


def screen_image(picture: Picture, zoom: float = 1.0) -> QImage:
    """The picture at no more than twice its size on screen, in the format Qt scales fastest."""
    while (zoom := zoom * 2) <= 1 and min(picture.shape[:2]) > 1:
        import cv2  # Slow to import, and the first frame's preview does without it.

        half = picture.shape[1] // 2, picture.shape[0] // 2
        picture = cv2.resize(picture, half).view(picture.dtype)
    height, width, _ = picture.shape
    image = QImage(picture.data, width, height, picture.strides[0], QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def paint_picture(painter: QPainter, image: QImage, where: Box, smooth: bool = True) -> None:
    """On the backdrop, which fills the rest of the widget."""
    painter.fillRect(painter.window(), QColor(DARK.backdrop))
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
    painter.drawImage(QRectF(*where), image)
