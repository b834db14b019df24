"""Making the views of one object as hard as real footage is."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from boxtrail.training.figures import Array, Part, turning
from boxtrail.training.pasting import CIRCLE, cover, lump, recolouring
from boxtrail.video import Picture

OCCLUDED, PASSED, BLURRED, ACCOMPANIED = 0.1, 0.15, 0.2, 0.3
"""Chances. What passes in front stays for all the shots of one time, and moves a little."""


class Shot(NamedTuple):
    pixels: Picture
    box: tuple[float, ...]  # in the window
    guess: tuple[float, float]  # the size that the window was cut for


def _accompanied(shot: Shot, away: Array) -> Picture:
    """With a copy of the object behind it, this many box sides away."""
    side, (centre, size) = len(shot.pixels), np.reshape(shot.box, (2, 2))
    own = CIRCLE * size * 0.56 + centre + (side - 1) / 2
    shift = np.rint(away * size).astype(int)
    inside = cover(side, [own + shift]) * (1 - cover(side, [own]))
    copy = np.roll(shot.pixels, shift[::-1], (0, 1))
    return np.asarray(cv2.blendLinear(copy, shot.pixels, inside, 1 - inside), np.uint8)


def spoiling(
    texture: Callable[[], Picture], dice: np.random.Generator
) -> Callable[[Shot, int], Shot]:
    """For one episode. What it returns takes a shot, and which of the two times that is from."""
    recolour, (across, down, swapped) = recolouring(dice), dice.random(3) < (0.5, 0.12, 0.12)
    company = [
        turning(dice.uniform(0, 7))[0] * dice.uniform(0.6, 1.2) if luck < ACCOMPANIED else None
        for luck in dice.random(2)
    ]

    def occluder() -> tuple[Part, Array, Array]:
        part = Part(lump(dice, 0.15), texture(), turning(dice.uniform(0, 7)))
        return part, dice.uniform(10, 50, 2), dice.normal(0, 32, 2)

    passing = [occluder() if luck < PASSED else None for luck in dice.random(2)]

    def spoil(shot: Shot, time: int) -> Shot:
        pixels, (x, y, w, h), guess = shot
        if (away := company[time]) is not None:
            pixels = _accompanied(shot, away + dice.normal(0, 0.04, 2))
        if over := passing[time] or (dice.random() < OCCLUDED and occluder()):
            part, size, place = over
            pixels = part.pasted(pixels, size, place + dice.normal((x, y), 6) + len(pixels) / 2)
        if dice.random() < BLURRED:
            pixels = np.asarray(cv2.blur(pixels, dice.integers(1, 9, 2).tolist()), np.uint8)
        light = math.exp(dice.normal(0, 0.15))
        pixels = np.asarray(cv2.convertScaleAbs(recolour(pixels), alpha=light), np.uint8)
        if across:
            pixels, x = pixels[:, ::-1], -x
        if down:
            pixels, y = pixels[::-1], -y
        if swapped:
            return Shot(pixels.swapaxes(0, 1).copy(), (y, x, h, w), guess[::-1])
        return Shot(pixels.copy(), (x, y, w, h), guess)

    return spoil
