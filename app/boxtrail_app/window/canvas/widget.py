"""The picture, with zooming, panning, and drawing and dragging boxes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from PySide6.QtCore import QEvent, QLineF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QWidget

from boxtrail.document.track import Track
from boxtrail.geometry import Box
from boxtrail_app.window.canvas import objects
from boxtrail_app.window.canvas.gestures import MAX_ZOOM, WHOLE, Grip, Point, View, dragged, grip_at
from boxtrail_app.window.commands import boxes
from boxtrail_app.window.pictures import paint_picture, screen_image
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


class Hold(NamedTuple):
    track: Track
    box: Box
    grip: Grip | None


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
        self._hovered: int | None = None
        self.drawing = ""
        """While it is "new" or "draw", a drag anywhere draws a new object or this one's box."""
        self.underlay: Layer | None = None
        """Paints between the picture and the track's box."""
        self.overlay: Layer | None = None
        self.setMouseTracking(True)
        self.setMinimumSize(320, 180)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        session.playhead.shown.connect(self.update)
        session.edited.connect(self.update)
        session.selected.connect(self.update)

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

    def toggle_drawing(self, new: bool) -> None:
        if not self._drag:
            kind = "new" if new else "draw"
            self._set_drawing("" if self.drawing == kind else kind)

    def cancel(self) -> None:
        """Drop a drag in progress."""
        self._drag = None
        self._session.playhead.hold(False)
        self._set_drawing("")

    def paintEvent(self, event: QPaintEvent) -> None:
        session, view = self._session, self.view
        image, whole = self._image(), view.to_screen(Box(0, 0, *session.video.size))
        with QPainter(self) as painter:
            paint_picture(painter, image, whole, smooth=view.zoom < SHARP_FROM)
            if self._pointer and (self.drawing or not session.entry):
                x, y = self._pointer
                painter.setPen(QPen(QColor(255, 255, 255, 110), 1))
                painter.drawLines([QLineF(x, 0, x, self.height()), QLineF(0, y, self.width(), y)])
            if self.underlay:
                self.underlay(painter, view)
            track = session.new_track() if self.drawing == "new" else session.track
            objects.paint_others(painter, view, session, track, self._hovered)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            objects.paint_selected(
                painter, view, session, track, self._drag.result if self._drag else None
            )
            if self.overlay and not self._drag:
                self.overlay(painter, view)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.25 ** (event.angleDelta().y() / 120), _point(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, session = _point(event), self._session
        if self._drag:
            return
        if event.button() != Qt.MouseButton.LeftButton or (
            event.modifiers() & Qt.KeyboardModifier.ControlModifier
        ):
            self._pan_from = point
            self.setCursor(Cursor.ClosedHandCursor)
            return
        start = self.view.to_picture(point)
        if (held := self._held_at(point)) and held.grip:
            session.select(held.track.id)
            self._drag = Drag(start, held.box, held.grip)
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
            if not self._hover((x, y)) and self._session.entry and not self.drawing:
                return
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pan_from:
            self._pan_from = None
            self._hover(_point(event))
        elif (drag := self._drag) and event.button() == Qt.MouseButton.LeftButton:
            self.mouseMoveEvent(event)
            new = self.drawing == "new"
            self.cancel()
            if drag.result:
                boxes.draw(self._session, drag.result, new_object=new)
            elif under := self._under(_point(event)):
                self._session.select(under[0].track.id)

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = self._hovered = None
        self.update()

    def _image(self) -> QImage:
        playhead = self._session.playhead
        key = playhead.frame, self.view.zoom * self.devicePixelRatioF()
        if self._prepared is None or self._prepared[0] != key:
            self._prepared = key, screen_image(playhead.picture, key[1])
        return self._prepared[1]

    def _fitting(self) -> View:
        return View.fitting(self._session.video.size, self.width(), self.height())

    def _set_drawing(self, drawing: str) -> None:
        self.drawing = drawing
        self.drawing_changed.emit()
        self.update()

    def _under(self, point: Point) -> list[Hold]:
        """The boxes at a point, the smallest first."""
        view, here = self.view, self._session.here()
        holds = (Hold(track, e.box, grip_at(view.to_screen(e.box), point)) for track, e in here)
        return sorted((hold for hold in holds if hold.grip), key=lambda hold: hold.box.area)

    def _held_at(self, point: Point) -> Hold | None:
        """What a drag would move. While the selected object has no box here, it draws that."""
        session, track = self._session, self._session.track
        if self.drawing or (track.entries and not (session.entry or track.locked)):
            return None
        free = [hold for hold in self._under(point) if not hold.track.locked]
        return min(free, key=lambda hold: hold.track.id != track.id, default=None)

    def _hover(self, point: Point) -> bool:
        """Returns whether another object is pointed at now."""
        held, before = self._held_at(point), self._hovered
        self._hovered = held.track.id if held else None
        self.setCursor(_cursor(held.grip if held else None))
        return self._hovered != before
