"""A close-up that follows the selected object."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from boxtrail.geometry import Box
from boxtrail_app.window.canvas import painting
from boxtrail_app.window.canvas.gestures import View
from boxtrail_app.window.pictures import paint_picture, screen_image
from boxtrail_app.window.session import Session
from boxtrail_app.window.theme import DARK

CONTEXT = 1.4
"""How much larger than the box the view is."""


class CloseUp(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setMinimumSize(120, 90)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        for signal in (session.playhead.shown, session.edited, session.selected):
            signal.connect(self.update)

    def sizeHint(self) -> QSize:
        return QSize(270, 170)

    def view_of(self, box: Box) -> View:
        zoom = min(self.width() / box.w, self.height() / box.h) / CONTEXT
        (x, y), across, down = box.centre, self.width() / 2, self.height() / 2
        return View(zoom, across - x * zoom, down - y * zoom)

    def paintEvent(self, event: QPaintEvent) -> None:
        session, entry = self._session, self._session.entry
        with QPainter(self) as painter:
            if not (entry and entry.box.is_sound):
                painter.fillRect(self.rect(), QColor(DARK.backdrop))
                painter.setPen(QColor(DARK.dim))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "No box on this frame")
                return
            view = self.view_of(entry.box)
            seen = Box.from_corners(
                *view.to_picture((0, 0)), *view.to_picture((self.width(), self.height()))
            )
            (width, height), seen = session.video.size, seen.clipped(session.video.size)
            x, y = min(int(seen.x), width - 1), min(int(seen.y), height - 1)
            part = session.playhead.picture[y : y + int(seen.h) + 2, x : x + int(seen.w) + 2]
            image = screen_image(part, view.zoom * self.devicePixelRatioF())
            paint_picture(painter, image, view.to_screen(Box(x, y, *part.shape[1::-1])))
            look = painting.look_of(session.track, entry, session.playhead.frame)
            painting.paint_outline(painter, view.to_screen(entry.box), look, 2)
