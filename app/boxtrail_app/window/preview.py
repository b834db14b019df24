"""The page that shows a long video's first frame while its index is made."""

from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from boxtrail.geometry import Box, Size
from boxtrail.video import Picture
from boxtrail_app.window.canvas.gestures import View
from boxtrail_app.window.pictures import paint_picture, screen_image


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._image = QImage()

    def take(self, picture: Picture) -> None:
        self._image = screen_image(picture)

    def paintEvent(self, event: QPaintEvent) -> None:
        size = Size(self._image.width() or 1, self._image.height() or 1)
        view = View.fitting(size, self.width(), self.height())
        with QPainter(self) as painter:
            paint_picture(painter, self._image, view.to_screen(Box(0, 0, *size)))
