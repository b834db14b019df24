"""What the canvas paints: the picture, and boxes, tags and a trail over it."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from boxtrail.assist.review import DOUBTFUL, open_doubt
from boxtrail.document.entry import Entry, Source
from boxtrail.document.track import Track
from boxtrail.geometry import Box
from boxtrail_app.window.canvas.gestures import View
from boxtrail_app.window.theme import DARK

HANDLE = 7.0
TRAIL = 30
MAX_TAG = 260
SOLID = Qt.PenStyle.SolidLine


class Look(NamedTuple):
    name: str
    colour: str  # the object's
    state: str
    state_colour: str
    line: Qt.PenStyle


def look_of(track: Track, entry: Entry, frame: int) -> Look:
    state, colour, line = _state_of(entry, track.is_stale(frame))
    if track.is_occluded(frame):
        state, line = f"{state}, occluded", Qt.PenStyle.DashDotLine if line == SOLID else line
    return Look(
        track.name, track.colour, f"{state}, locked" if track.locked else state, colour, line
    )


def _state_of(entry: Entry, stale: bool) -> tuple[str, str, Qt.PenStyle]:
    if entry.is_mark:
        return "keyframe", DARK.keyframe, SOLID
    if stale:
        return "awaits repair", DARK.stale, Qt.PenStyle.DotLine
    if entry.absent:
        return "lost: not exported", DARK.lost, Qt.PenStyle.DashLine
    if entry.checked:
        return "checked", DARK.checked, SOLID
    if (doubt := open_doubt(entry)) >= DOUBTFUL:
        return f"{entry.source}, doubt {doubt:.0%}", DARK.doubtful, SOLID
    if entry.source is Source.INTERPOLATED:
        return "interpolated", DARK.interpolated, SOLID
    score = "" if entry.confidence is None else f" {entry.confidence:.2f}"
    return f"tracked{score}", DARK.tracked, SOLID


def paint_outline(painter: QPainter, box: Box, look: Look, width: float) -> None:
    """`box` is in screen pixels."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(QColor(0, 0, 0, 130), width + 2), QPen(QColor(look.colour), width, look.line)):
        pen.setJoinStyle(Qt.PenJoinStyle.MiterJoin)
        painter.setPen(pen)
        painter.drawRect(QRectF(*box))


def paint_box(painter: QPainter, box: Box, look: Look, handles: bool = True) -> None:
    paint_outline(painter, box, look, 2)
    painter.setPen(QColor(DARK.backdrop))
    painter.setBrush(QColor(look.colour))
    # Handles would hide a small object; its sides still drag.
    if handles and min(box.w, box.h) > 3 * HANDLE:
        for across, down in product((0, 0.5, 1), repeat=2):
            if (across, down) != (0.5, 0.5):
                x, y = box.x + across * box.w, box.y + down * box.h
                painter.drawRect(QRectF(*Box.from_centre(x, y, HANDLE, HANDLE)))
    words = (look.name, look.colour), (look.state, look.state_colour)
    paint_tag(painter, box.x - 1, box.y - HANDLE, *words)


def tag_places(
    painter: QPainter, left: float, bottom: float, words: Iterable[str]
) -> Iterator[tuple[str, QRectF]]:
    """Side by side, shortened and moved to fit the widget."""
    metrics = painter.fontMetrics()
    texts = [metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, MAX_TAG) for text in words]
    widths, height = [metrics.horizontalAdvance(text) + 8 for text in texts], metrics.height() + 2
    left = max(min(left, painter.window().width() - sum(widths)), 0)
    for text, width in zip(texts, widths, strict=True):
        yield text, QRectF(left, max(bottom - height, 0), width, height)
        left += width


def paint_tag(painter: QPainter, left: float, bottom: float, *words: tuple[str, str]) -> None:
    """Texts side by side, each in its own colour."""
    texts, colours = zip(*words, strict=True)
    for (text, tag), colour in zip(tag_places(painter, left, bottom, texts), colours, strict=True):
        painter.fillRect(tag, QColor(20, 22, 27, 190))
        painter.setPen(QColor(colour))
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)


def paint_trail(painter: QPainter, view: View, track: Track, frame: int) -> None:
    recent = track.entries.within(range(frame - TRAIL + 1, frame + 1))
    points: list[QPointF] = []
    columns = (recent.column(name).tolist()[::-1] for name in ("frame", "absent", "box"))
    for number, absent, box in zip(*columns, strict=True):
        if absent or number != frame - len(points):
            break
        points.append(QPointF(*view.to_screen(Box(*box)).centre))
    painter.setPen(QPen(QColor(255, 255, 255, 140), 1))
    painter.drawPolyline(points)
