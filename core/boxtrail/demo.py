"""A generated clip: a striped fish that passes a look-alike and swims behind a post."""

import math
from pathlib import Path

import cv2
import numpy as np

from boxtrail.geometry import Box, Size
from boxtrail.video import Picture
from boxtrail.video.base import Progress, no_progress
from boxtrail.video.writing import write_video

SIZE, FRAMES, RATE = Size(960, 540), 240, 30
POST = (600, 668)  # its left and right edges
SPRITE = Size(240, 140)


def true_box(frame: int) -> Box:
    """Where the striped fish is."""
    time = frame / (FRAMES - 1)
    width = 96 + 26 * math.sin(time * math.pi)
    x, y = 110 + 750 * time, 270 - 95 * math.sin(time * 7)
    return Box.from_centre(x, y, width, width * SPRITE.height / SPRITE.width)


def _look_alike_box(frame: int) -> Box:
    time = frame / (FRAMES - 1)
    return Box.from_centre(700 - 640 * time, 235 + 90 * math.cos(time * 5), 100, 58)


def _fish(striped: bool) -> Picture:
    """RGBA, facing right."""
    fish = np.zeros((SPRITE.height, SPRITE.width, 4), np.uint8)
    fish[..., :3] = (225, 105, 25)
    fins = [[(0, 18), (70, 70), (0, 122), (16, 70)], [(95, 35), (120, 0), (175, 30)]]
    for fin in [*fins, [(110, 105), (122, 139), (165, 110)]]:
        cv2.fillPoly(fish, [np.array(fin)], (205, 80, 20, 255), cv2.LINE_AA)
    cv2.ellipse(fish, (142, 70), (97, 52), 0, 0, 360, (250, 135, 35, 255), -1, cv2.LINE_AA)
    outline = fish[..., 3].copy()
    for x in (88, 130, 170):
        if striped:
            cv2.ellipse(fish, (x, 70), (11, 60), 0, 0, 360, (40, 25, 20), -1, cv2.LINE_AA)
            cv2.ellipse(fish, (x, 70), (8, 60), 0, 0, 360, (250, 248, 240), -1, cv2.LINE_AA)
        else:
            cv2.circle(fish, (x, 40 + x % 52), 11, (250, 248, 240), -1, cv2.LINE_AA)
    cv2.circle(fish, (206, 58), 10, (250, 250, 250), -1, cv2.LINE_AA)
    cv2.circle(fish, (208, 58), 6, (15, 15, 25), -1, cv2.LINE_AA)
    fish[..., 3] = outline
    return fish


def _sea() -> Picture:
    random = np.random.default_rng(7)
    depth = np.linspace(0, 1, SIZE.height)[:, None, None]
    water = (1 - depth) * (55, 150, 185) + depth * (10, 50, 95)
    light = cv2.resize(random.normal(0, 7, (9, 16)), SIZE, interpolation=cv2.INTER_CUBIC)
    sea = (water + light[..., None]).clip(0, 255).astype(np.uint8)
    for _ in range(46):
        x, height, sway, green = random.uniform((0, 70, 0, 95), (SIZE.width, 260, 6, 160))
        rise = np.linspace(0, height, 30)
        weed = np.column_stack([x + 10 * np.sin(rise / 24 + sway), SIZE.height - rise])
        cv2.polylines(sea, [weed.astype(np.int32)], False, (25, green, 90), 6, cv2.LINE_AA)
    for _ in range(110):
        x, y, radius, grey = random.integers((0, -22, 8, 85), (SIZE.width, 8, 24, 150)).tolist()
        axes, colour = (radius, radius * 2 // 3), (grey, grey, grey - 10)
        cv2.ellipse(sea, (x, SIZE.height + y), axes, 0, 0, 360, colour, -1, cv2.LINE_AA)
    return sea


def _post() -> Picture:
    width = POST[1] - POST[0]
    grain = cv2.resize(np.random.default_rng(3).normal(0, 0.1, (14, 22)), (width, SIZE.height))
    shade = 0.55 + 0.45 * np.sin(np.linspace(0.2, 2.6, width)) + grain
    return np.asarray(shade[..., None] * (112, 96, 78), np.uint8)


def _paste(picture: Picture, sprite: Picture, box: Box) -> None:
    small = cv2.resize(sprite, (round(box.w), round(box.h)), interpolation=cv2.INTER_AREA)
    x, y = round(box.x), round(box.y)
    patch = picture[y : y + small.shape[0], x : x + small.shape[1]]
    cover = small[..., 3:] / 255
    patch[:] = small[..., :3] * cover + patch * (1 - cover)


def write_demo(path: Path, progress: Progress = no_progress) -> None:
    sea, post, fish = _sea(), _post(), _fish(striped=True)
    look_alike = np.ascontiguousarray(_fish(striped=False)[:, ::-1])

    def draw(frame: int) -> Picture:
        progress(frame / FRAMES)
        picture = sea.copy()
        _paste(picture, look_alike, _look_alike_box(frame))
        _paste(picture, fish, true_box(frame))
        picture[:, slice(*POST)] = post
        return picture

    write_video(path, map(draw, range(FRAMES)), SIZE, RATE)
