"""The picture, with zooming, panning, and drawing and dragging its box."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from PySide6.QtCore import QEvent, QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QWidget

from boxtrail.geometry import Box
from boxtrail_app.window import painting, theme
from boxtrail_app.window.gestures import MAX_ZOOM, WHOLE, Grip, Point, View, dragged, grip_at
from boxtrail_app.window.session import Session

CLICK = 3.0
"""A press that moves less than this many screen pixels changes nothing."""
SHARP_FROM = 4.0
"""From this zoom on, pixels are shown as squares."""
Cursor = Qt.CursorShape
Layer = Callable[[QPainter, View], None]


@dataclass
class Drag:
    start: Point  # on the picture, so that zooming during a drag does not shift it
    box: Box
    grip: Grip
    result: Box | None = None


def _point(event: QMouseEvent | QWheelEvent) -> Point:
    return event.position().x(), event.position().y()


def _cursor(grip: Grip | None) -> Qt.CursorShape:
    if grip is None:
        return Cursor.CrossCursor
    if grip == WHOLE:
        return Cursor.SizeAllCursor
    if grip.across and grip.down:
        return Cursor.SizeFDiagCursor if grip.across == grip.down else Cursor.SizeBDiagCursor
    return Cursor.SizeHorCursor if grip.across else Cursor.SizeVerCursor


class Canvas(QWidget):
    drawing_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._view: View | None = None  # None fits the picture to the widget.
        self._prepared: tuple[tuple[int, float], QImage] | None = None
        self._drag: Drag | None = None
        self._pan_from: Point | None = None
        self._pointer: Point | None = None
        self.drawing = False
        """The next drag draws a new box even if it starts on the old one."""
        self.underlay: Layer | None = None
        """Paints between the picture and the track's box."""
        self.overlay: Layer | None = None
        self.setMouseTracking(True)
        self.setMinimumSize(320, 180)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        session.playhead.shown.connect(self.update)
        session.edited.connect(self._repaint_edit)

    @property
    def view(self) -> View:
        return self._view or self._fitting()

    def fit(self) -> None:
        self._view = None
        self.update()

    def zoom(self, factor: float, anchor: Point | None = None) -> None:
        """About the anchor, or else about the box or the middle."""
        entry = self._session.entry
        middle = self.width() / 2, self.height() / 2
        anchor = anchor or (self.view.to_screen(entry.box).centre if entry else middle)
        zoom = min(self.view.zoom * factor, MAX_ZOOM)
        self._view = self.view.zoomed(zoom, anchor) if zoom > self._fitting().zoom else None
        self.update()

    def set_drawing(self, drawing: bool) -> None:
        self.drawing = drawing
        self.drawing_changed.emit()
        self.update()

    def cancel(self) -> None:
        """Drop a drag in progress."""
        self._drag = None
        self._session.playhead.hold(False)
        self.set_drawing(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        session, view = self._session, self.view
        image, frame = self._image(), session.playhead.frame
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.BACKDROP))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, view.zoom < SHARP_FROM)
            painter.drawImage(QRectF(*view.to_screen(Box(0, 0, *session.video.size))), image)
            if self._pointer and (self.drawing or not session.entry):
                x, y = self._pointer
                painter.setPen(QPen(QColor(255, 255, 255, 110), 1))
                painter.drawLines([QLineF(x, 0, x, self.height()), QLineF(0, y, self.width(), y)])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.underlay:
                self.underlay(painter, view)
            if self._drag and (box := self._drag.result):
                look = f"{box.w:.0f} × {box.h:.0f}", theme.KEYFRAME, Qt.PenStyle.SolidLine
                painting.paint_box(painter, view.to_screen(box), *look)
            elif entry := session.entry:
                painting.paint_trail(painter, view, session.track, frame)
                look = painting.look_of(entry, session.track.is_stale(frame))
                painting.paint_box(painter, view.to_screen(entry.box), *look)
            elif session.track.is_outside(frame):
                painting.paint_tag(painter, 12, 34, "marked outside", theme.STALE)
            if self.overlay and not self._drag:
                self.overlay(painter, view)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.25 ** (event.angleDelta().y() / 120), _point(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, entry = _point(event), self._session.entry
        if self._drag:
            return
        if event.button() != Qt.MouseButton.LeftButton or (
            event.modifiers() & Qt.KeyboardModifier.ControlModifier
        ):
            self._pan_from = point
            self.setCursor(Cursor.ClosedHandCursor)
            return
        start = self.view.to_picture(point)
        if entry and (grip := self._grip(point)):
            self._drag = Drag(start, entry.box, grip)
        else:
            self._drag = Drag(start, Box(*start, 0, 0), Grip(1, 1))
        self._session.playhead.hold(True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = x, y = _point(event)
        view = self.view
        if self._pan_from:
            self._view = replace(
                view, x=view.x + x - self._pan_from[0], y=view.y + y - self._pan_from[1]
            )
            self._pan_from = x, y
        elif drag := self._drag:
            now = view.to_picture((x, y))
            if drag.result or math.dist(now, drag.start) * view.zoom >= CLICK:
                shift = now[0] - drag.start[0], now[1] - drag.start[1]
                drag.result = dragged(drag.box, drag.grip, shift, self._session.video.size)
        else:
            self.setCursor(_cursor(self._grip((x, y))))
            if self._session.entry and not self.drawing:
                return
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pan_from:
            self._pan_from = None
            self.setCursor(_cursor(self._grip(_point(event))))
        elif (drag := self._drag) and event.button() == Qt.MouseButton.LeftButton:
            self.mouseMoveEvent(event)
            self.cancel()
            if drag.result:
                self._session.draw(drag.result)

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def _image(self) -> QImage:
        playhead = self._session.playhead
        key = playhead.frame, self.view.zoom * self.devicePixelRatioF()
        if self._prepared is None or self._prepared[0] != key:
            self._prepared = key, painting.screen_image(playhead.picture, key[1])
        return self._prepared[1]

    def _fitting(self) -> View:
        return View.fitting(self._session.video.size, self.width(), self.height())

    def _grip(self, point: Point) -> Grip | None:
        entry = self._session.entry
        return (
            grip_at(self.view.to_screen(entry.box), point) if entry and not self.drawing else None
        )

    def _repaint_edit(self, _: object) -> None:
        self.update()
