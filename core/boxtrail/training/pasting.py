"""Made-up objects: a patch of one picture, in a random shape, moving over another."""

from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from boxtrail.geometry import Box
from boxtrail.tracking.windows import Window
from boxtrail.video import Picture

TURN = np.linspace(0, 2 * np.pi, 48, endpoint=False)
CIRCLE = np.column_stack([np.cos(TURN), np.sin(TURN)])


def recolouring(dice: np.random.Generator, varied: bool = True) -> Callable[[Picture], Picture]:
    """One random change of colours and sharpness, for both frames of a pair."""
    if not varied:
        return lambda pixels: pixels
    channels = np.eye(3)[dice.permutation(3)] if dice.random() < 0.4 else np.eye(3)
    grey = 1.0 if dice.random() < 0.1 else dice.uniform(-0.3, 0.5)
    mix = (channels * (1 - grey) + grey / 3) * np.exp(dice.normal(0, 0.2) + dice.normal(0, 0.07, 3))
    matrix = np.column_stack([mix, (1 - mix.sum(1)) * 110 + dice.normal(0, 20)])
    blur = dice.uniform(0.1, dice.choice([1, 4]))  # A small object is blurred in its window.
    return lambda pixels: np.asarray(
        cv2.GaussianBlur(cv2.transform(pixels, matrix), (0, 0), blur), np.uint8
    )


def lump(dice: np.random.Generator, lumpiness: float) -> NDArray[np.float64]:
    """A polygon of about unit radius."""
    power = dice.choice([2, 2, 3, 6])
    radius = (np.abs(CIRCLE) ** power).sum(1) ** (-1 / power)
    for waves in range(2, 6):
        radius *= 1 + dice.normal(0, lumpiness / waves) * np.cos(waves * TURN + dice.uniform(0, 7))
    return np.asarray(CIRCLE * radius[:, None])


def cover(side: int, polygons: Iterable[NDArray[np.float64]]) -> NDArray[np.float32]:
    """A mask with soft edges."""
    mask = np.zeros((side, side), np.uint8)
    for points in polygons:
        cv2.fillPoly(mask, [(points * 16).astype(np.int32)], (255,), cv2.LINE_AA, shift=4)
    return np.asarray(cv2.GaussianBlur(mask, (0, 0), 0.8), np.float32) / np.float32(255)


def _shape(dice: np.random.Generator) -> list[NDArray[np.float64]]:
    """A lumpy body and up to four limbs, as polygons that together span -1 to 1 both ways."""
    parts = [lump(dice, 0.2)]
    for angle in dice.uniform(0, 7, dice.choice([0, 0, 1, 2, 4])):
        limb = CIRCLE * (dice.uniform(0.5, 0.9), dice.uniform(0.15, 0.4)) + (0.9, 0)
        cos, sin = np.cos(angle), np.sin(angle)
        parts.append(limb @ [[cos, sin], [-sin, cos]])
    low, high = np.concatenate(parts).min(0), np.concatenate(parts).max(0)
    return [(part - low) / (high - low) * 2 - 1 for part in parts]


def pasted_pair(
    texture: Picture, ground: Picture, target_side: float, dice: np.random.Generator
) -> Iterator[tuple[Picture, tuple[float, ...]]]:
    """Two windows of the texture's size, and the object's box in each."""
    side, (height, width, _) = len(texture), ground.shape
    size = target_side * np.exp(dice.normal(0, 0.2) * np.array([1, -1]))
    parts, paint, recolour = _shape(dice), recolouring(dice), recolouring(dice)
    zoom = side / (min(height, width) * dice.uniform(0.15, 0.9))
    margin = side / zoom / 2
    place = dice.uniform(margin, (width - margin, height - margin))
    patch = Box.from_centre(
        *dice.normal(side / 2, side / 12, 2), *[side * dice.uniform(0.2, 0.4)] * 2
    )
    degrees = dice.normal(0, 40)
    for _ in range(2):
        centre, sides = dice.normal(0, 0.06, 2) * size, size * np.exp(dice.normal(0, 0.04, 2))
        inside = cover(side, (part * sides / 2 + centre + (side - 1) / 2 for part in parts))
        x, y = place + dice.normal(0, 8 / zoom, 2)
        scene = Window(x, y, zoom, zoom, side).cut(ground)
        skin = Window.around(patch, target_side, side).cut(texture, degrees + dice.normal(0, 4))
        skin = np.roll(paint(skin), np.rint(centre).astype(int)[::-1], (0, 1))
        pixels = np.asarray(cv2.blendLinear(skin, scene, inside, 1 - inside), np.uint8)
        yield recolour(pixels), (*centre.tolist(), *sides.tolist())
