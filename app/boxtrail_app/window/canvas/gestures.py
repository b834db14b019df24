"""The canvas's geometry, without Qt: the view, hit testing and dragging."""

from dataclasses import dataclass
from typing import NamedTuple

from boxtrail.geometry import Box, Size

Point = tuple[float, float]
REACH = 7.0
"""How near a handle must be, in screen pixels."""
MARGIN = 12
MAX_ZOOM = 64.0


@dataclass(frozen=True)
class View:
    """screen = picture × zoom + offset, in logical pixels, whatever the display scale."""

    zoom: float
    x: float
    y: float

    @classmethod
    def fitting(cls, picture: Size, width: int, height: int) -> "View":
        zoom = min(max(width - MARGIN, 1) / picture.width, max(height - MARGIN, 1) / picture.height)
        x, y = (width - picture.width * zoom) / 2, (height - picture.height * zoom) / 2
        return cls(zoom, round(x), round(y))

    def to_picture(self, point: Point) -> Point:
        return (point[0] - self.x) / self.zoom, (point[1] - self.y) / self.zoom

    def to_screen(self, box: Box) -> Box:
        x, y, w, h = box.scaled(self.zoom, self.zoom)
        return Box(x + self.x, y + self.y, w, h)

    def zoomed(self, zoom: float, anchor: Point) -> "View":
        """What lies under the anchor stays there."""
        x, y = self.to_picture(anchor)
        return View(zoom, anchor[0] - x * zoom, anchor[1] - y * zoom)


class Grip(NamedTuple):
    """Which sides a drag moves: -1 is left or top, 1 is right or bottom. (0, 0) is the whole."""

    across: int
    down: int


WHOLE = Grip(0, 0)


def grip_at(box: Box, point: Point) -> Grip | None:
    """What a press at this point takes hold of. Both are in screen pixels."""

    def side(position: float, start: float, length: float) -> int | None:
        inward = min(REACH, length / 4)  # A small box keeps a middle to be moved by.
        if not start - REACH <= position <= start + length + REACH:
            return None
        return -1 if position < start + inward else 1 if position > start + length - inward else 0

    across, down = side(point[0], box.x, box.w), side(point[1], box.y, box.h)
    return None if across is None or down is None else Grip(across, down)


def dragged(box: Box, grip: Grip, shift: Point, picture: Size) -> Box:
    """The box after its grip has moved by `shift`, cut to the picture."""
    dx, dy = shift
    if grip == WHOLE:
        return box._replace(x=box.x + dx, y=box.y + dy).clipped(picture)
    return Box.from_corners(
        box.x + dx * (grip.across < 0),
        box.y + dy * (grip.down < 0),
        box.right + dx * (grip.across > 0),
        box.bottom + dy * (grip.down > 0),
    ).clipped(picture)
