"""What the canvas paints: the picture, and a track's box and trail over it."""

from itertools import product

import cv2
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from boxtrail.assist.review import DOUBTFUL, open_doubt
from boxtrail.document.track import Entry, Source, Track
from boxtrail.geometry import Box
from boxtrail.video import Picture
from boxtrail_app.window import theme
from boxtrail_app.window.gestures import View

HANDLE = 7.0
TRAIL = 30


def screen_image(picture: Picture, zoom: float) -> QImage:
    """The picture at no more than twice its size on screen, in the format Qt scales fastest."""
    pixels: cv2.typing.MatLike = picture
    while (zoom := zoom * 2) <= 1 and min(pixels.shape[:2]) > 1:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    height, width, _ = pixels.shape
    image = QImage(pixels.data, width, height, pixels.strides[0], QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def look_of(entry: Entry, stale: bool) -> tuple[str, str, Qt.PenStyle]:
    """An entry's caption, colour and line."""
    if entry.is_mark:
        return "keyframe", theme.KEYFRAME, Qt.PenStyle.SolidLine
    if stale:
        return "awaits repair", theme.STALE, Qt.PenStyle.DotLine
    if entry.absent:
        return "lost: not exported", theme.LOST, Qt.PenStyle.DashLine
    if entry.checked:
        return "checked", theme.CHECKED, Qt.PenStyle.SolidLine
    if (doubt := open_doubt(entry)) >= DOUBTFUL:
        return f"{entry.source}, doubt {doubt:.0%}", theme.DOUBTFUL, Qt.PenStyle.SolidLine
    if entry.source is Source.INTERPOLATED:
        return "interpolated", theme.INTERPOLATED, Qt.PenStyle.SolidLine
    return f"tracked {entry.confidence or 0:.2f}", theme.TRACKED, Qt.PenStyle.SolidLine


def paint_box(painter: QPainter, box: Box, caption: str, colour: str, line: Qt.PenStyle) -> None:
    """`box` is in screen pixels."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(QColor(0, 0, 0, 130), 4), QPen(QColor(colour), 2, line)):
        pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
        painter.setPen(pen)
        painter.drawRect(QRectF(*box))
    painter.setPen(QColor(theme.BACKDROP))
    painter.setBrush(QColor(colour))
    if min(box.w, box.h) > 3 * HANDLE:  # Handles would hide a small object; its sides still drag.
        for across, down in product((0, 0.5, 1), repeat=2):
            if (across, down) != (0.5, 0.5):
                x, y = box.x + across * box.w, box.y + down * box.h
                painter.drawRect(QRectF(*Box.from_centre(x, y, HANDLE, HANDLE)))
    paint_tag(painter, box.x - 1, box.y - HANDLE, caption, colour)


def paint_tag(painter: QPainter, left: float, bottom: float, text: str, colour: str) -> None:
    metrics = painter.fontMetrics()
    width, height = metrics.horizontalAdvance(text) + 10, metrics.height() + 2
    left = max(min(left, painter.window().width() - width), 0)
    tag = QRectF(left, max(bottom - height, 0), width, height)
    painter.fillRect(tag, QColor(20, 22, 27, 190))
    painter.setPen(QColor(colour))
    painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)


def paint_trail(painter: QPainter, view: View, track: Track, frame: int) -> None:
    points = []
    for number in range(frame, frame - TRAIL, -1):
        entry = track.entries.get(number)
        if entry is None or entry.absent:
            break
        points.append(QPointF(*view.to_screen(entry.box).centre))
    painter.setPen(QPen(QColor(255, 255, 255, 140), 1))
    painter.drawPolyline(points)
