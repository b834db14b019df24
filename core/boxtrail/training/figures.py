"""Made-up objects with limbs, which turn and bend from one view to the next."""

import math
from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import NDArray

from boxtrail.geometry import Box
from boxtrail.tracking.windows import Window
from boxtrail.training.pasting import CIRCLE, cover, lump
from boxtrail.video import Picture

Array = NDArray[np.float64]
SKIN = 7.5
"""A texture spans this many radii of a body."""
ATTACHED = 0.55, 0.3, 0.15
"""The chances that no, one or two parts lie outside a figure's box."""


def turning(angle: float) -> Array:
    return np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])


class Part(NamedTuple):
    outline: Array  # [points, 2]
    skin: Picture
    pose: Array  # [2, 2]

    def pasted(self, scene: Picture, zoom: Array, origin: Array) -> Picture:
        side, linear = len(scene), self.pose * zoom[:, None]
        inside = cover(side, [self.outline @ linear.T + origin])
        linear = linear * SKIN / len(self.skin)
        matrix = np.column_stack([linear, origin - linear.sum(1) * len(self.skin) / 2])
        skin = cv2.warpAffine(self.skin, matrix, (side, side), borderMode=cv2.BORDER_REFLECT)
        return np.asarray(cv2.blendLinear(skin, scene, inside, 1 - inside), np.uint8)


class Figure(NamedTuple):
    parts: list[Part]
    """The body, then the limbs."""
    boxed: int
    """So many of them are the object. The rest go with it, as a body goes with its face."""

    @classmethod
    def random(cls, skins: list[Picture], dice: np.random.Generator) -> Self:
        parts = [Part(lump(dice, 0.15), skins[0], np.eye(2))]
        for at in range(dice.choice([0, 0, 1, 2, 3, 4])):
            limb = CIRCLE * (dice.uniform(0.5, 1.1), dice.uniform(0.2, 0.5)) + (1.1, 0)
            parts.append(Part(limb, skins[at > 1], turning(dice.uniform(0, 7))))
        boxed = len(parts)
        for _ in range(dice.choice(3, p=ATTACHED)):
            radii = dice.uniform(0.5, 1.8, 2)
            outline = lump(dice, 0.15) * radii + (radii[0] + dice.uniform(-0.1, 0.8), 0)
            parts.append(Part(outline, skins[dice.choice([0, 2, 2])], turning(dice.uniform(0, 7))))
        return cls(parts, boxed)

    def posed(self, pose: Array, bends: Array) -> "Figure":
        """`bends` has an angle for each part."""
        bent = zip(self.parts, bends, strict=True)
        parts = [part._replace(pose=pose @ part.pose @ turning(by)) for part, by in bent]
        return self._replace(parts=parts)

    @property
    def box(self) -> Box:
        points = np.concatenate([part.outline @ part.pose.T for part in self.parts[: self.boxed]])
        return Box.from_corners(*points.min(0), *points.max(0))

    def pasted(self, scene: Picture, window: Window) -> Picture:
        zoom = np.array([window.zoom_x, window.zoom_y])
        origin = (window.side - 1) / 2 - zoom * (window.cx, window.cy)
        for part in reversed(self.parts):
            scene = part.pasted(scene, zoom, origin)
        return scene
