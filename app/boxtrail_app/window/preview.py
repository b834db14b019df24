"""The page that shows a long video's first frame while its index is made."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from boxtrail.geometry import Box, Size
from boxtrail.video import Picture
from boxtrail_app.window.canvas.gestures import View
from boxtrail_app.window.theme import DARK


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._image = QImage()

    def take(self, picture: Picture) -> None:
        height, width, _ = picture.shape
        image = QImage(picture.data, width, height, picture.strides[0], QImage.Format.Format_RGB888)
        self._image = image.convertToFormat(QImage.Format.Format_RGB32)

    def paintEvent(self, event: QPaintEvent) -> None:
        size = Size(self._image.width() or 1, self._image.height() or 1)
        view = View.fitting(size, self.width(), self.height())
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(DARK.backdrop))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRectF(*view.to_screen(Box(0, 0, *size))), self._image)
