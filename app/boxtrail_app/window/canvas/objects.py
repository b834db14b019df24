"""Painting the objects of the frame that is on screen."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from boxtrail.document.track import Track
from boxtrail.geometry import Box
from boxtrail_app.window.canvas import painting
from boxtrail_app.window.canvas.gestures import View
from boxtrail_app.window.session import Session
from boxtrail_app.window.theme import DARK

NAMED, NUMBERED = 6, 30
"""With more boxes on a frame, the others show just their ids, and then no tag and a thin line."""


def paint_others(
    painter: QPainter, view: View, session: Session, selected: Track, hovered: int | None
) -> None:
    here, frame = session.here(), session.playhead.frame
    tagged: list[QRectF] = []
    for track, entry in sorted(here, key=lambda pair: pair[0].id != hovered):
        if track.id != selected.id:
            box, look = view.to_screen(entry.box), painting.look_of(track, entry, frame)
            count = 0 if track.id == hovered else len(here)
            painting.paint_outline(painter, box, look, 1 + (count <= NUMBERED) + (not count))
            if count <= NUMBERED:
                name = track.name if count <= NAMED else str(track.id)
                _paint_name(painter, box, name, look.colour, tagged)


def _paint_name(painter: QPainter, box: Box, name: str, colour: str, taken: list[QRectF]) -> None:
    """Above the box or, where another name is there already, below it or nowhere."""
    for bottom in (box.y - 1, box.bottom + painter.fontMetrics().height() + 3):
        [(_, place)] = painting.tag_places(painter, box.x - 1, bottom, [name])
        if not any(map(place.intersects, taken)):
            taken.append(place)
            painting.paint_tag(painter, box.x - 1, bottom, (name, colour))
            return


def paint_selected(
    painter: QPainter, view: View, session: Session, track: Track, dragged: Box | None
) -> None:
    frame = session.playhead.frame
    if dragged:
        size = f"{dragged.w:.0f} × {dragged.h:.0f}"
        look = painting.Look(track.name, track.colour, size, DARK.keyframe, painting.SOLID)
        painting.paint_box(painter, view.to_screen(dragged), look)
    elif track.entries and not track.hidden and (entry := session.entry):
        painting.paint_trail(painter, view, track, frame)
        look = painting.look_of(track, entry, frame)
        painting.paint_box(painter, view.to_screen(entry.box), look, not track.locked)
    elif track.entries:
        why = "hidden" if track.hidden else "outside" if track.is_outside(frame) else "no box here"
        painting.paint_tag(painter, 12, 32, (track.name, track.colour), (why, DARK.stale))
