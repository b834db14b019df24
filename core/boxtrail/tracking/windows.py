"""Square cuts of a picture, centred on the object and scaled to the backbone's liking."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from boxtrail.geometry import Box
from boxtrail.video import Picture, Pixels

MEAN_COLOUR = (123.675, 116.28, 103.53)
MAX_ASPECT = 4.0
MAX_SUPERSAMPLING = 3


@dataclass(frozen=True)
class Window:
    """Inside a window a box is cx, cy, w, h in window pixels, measured from its centre."""

    cx: float
    cy: float
    zoom_x: float
    zoom_y: float
    side: int

    @classmethod
    def around(cls, box: Box, target_side: float, side: int) -> "Window":
        """The box's aspect is half evened out: a thin object gets cells across it too."""
        aspect = min(max(math.sqrt(box.w / box.h), 1 / MAX_ASPECT), MAX_ASPECT)
        width, height = target_side * math.sqrt(aspect), target_side / math.sqrt(aspect)
        return cls(*box.centre, width / box.w, height / box.h, side)

    def to_window(self, box: Box) -> tuple[float, float, float, float]:
        cx, cy = box.centre
        x, y = (cx - self.cx) * self.zoom_x, (cy - self.cy) * self.zoom_y
        return x, y, box.w * self.zoom_x, box.h * self.zoom_y

    def to_picture(self, cx: float, cy: float, w: float, h: float) -> Box:
        x, y = self.cx + cx / self.zoom_x, self.cy + cy / self.zoom_y
        return Box.from_centre(x, y, w / self.zoom_x, h / self.zoom_y)

    def cut(self, picture: Pixels, degrees: float = 0.0, mirrored: bool = False) -> Picture:
        """The window's pixels, with the scene turned and mirrored about its centre if asked."""
        # Bilinear warping alone would alias when it shrinks a large object.
        fine = min(max(round(1 / min(self.zoom_x, self.zoom_y)), 1), MAX_SUPERSAMPLING)
        side = self.side * fine
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        steps = np.array([-1 if mirrored else 1, 1]) / (self.zoom_x, self.zoom_y) / fine
        linear = np.array([[cos, -sin], [sin, cos]]) * steps
        # OpenCV puts a pixel's centre on whole numbers; boxes put its corner there.
        origin = np.array([self.cx, self.cy]) - 0.5 - linear.sum(1) * (side - 1) / 2
        reach = (side - 1) * linear
        least, most = origin + reach.clip(max=0).sum(1), origin + reach.clip(min=0).sum(1)
        last = np.subtract(picture.shape[1::-1], 1)
        (left, top), (right, bottom) = np.clip([least - 1, most + 2], 0, last).astype(int).tolist()
        pixels = cv2.warpAffine(
            picture[top : bottom + 1, left : right + 1],
            np.column_stack([linear, origin - (left, top)]),
            (side, side),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderValue=MEAN_COLOUR,
        )
        if fine > 1:
            pixels = cv2.resize(pixels, (self.side, self.side), interpolation=cv2.INTER_AREA)
        return np.asarray(pixels, np.uint8)
