"""What the refiner learns from: an object seen on a few nearby frames, at two times."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from boxtrail.clips import Clip
from boxtrail.geometry import Box
from boxtrail.tracking.windows import Window
from boxtrail.training.figures import Array, Figure, turning
from boxtrail.training.pasting import recolouring
from boxtrail.training.recipes import REFINER
from boxtrail.training.spoiling import Shot, spoiling
from boxtrail.training.views import TEXTURES, Pick, Viewer, pick
from boxtrail.video import Picture, Video
from boxtrail.video.prefetch import prefetched

TIMES, NEARBY = 2, 3
SIDE, TARGET_SIDE = 192, 72.0
KINDS = {"real": 0.48, "part": 0.17, "made up": 0.35}
"""A labelled object; a part of one, turned and stretched; a figure that is pasted in."""
Camera = Callable[[Picture], Shot]


class Aim(NamedTuple):
    window: Window
    guess: tuple[float, float]


class Episodes:
    def __init__(self, clips: Sequence[Clip], seed: int) -> None:
        self._clips, self._dice = clips, np.random.default_rng(seed)
        seen = Viewer(TARGET_SIDE, REFINER, seed).views(clips, TEXTURES)
        self.textures = [views[0].pixels for _, views in seen]
        """Objects of all the videos."""

    def shots(self, count: int) -> Iterator[tuple[int, int, Shot]]:
        """Each with its episode and its place in that, in the order of the videos' frames."""
        clips, by_video = self._clips, defaultdict(list)
        for episode, picked in enumerate(pick(clips, count, self._dice)):
            by_video[clips[picked.clip].source].append((episode, picked))
        for picks in by_video.values():
            longest = max((clips[p.clip] for _, p in picks), key=lambda clip: max(clip.truth))
            with longest.open() as video:
                yield from self._shots_in(video, picks)

    def _shots_in(
        self, video: Video, picks: Sequence[tuple[int, Pick]]
    ) -> Iterator[tuple[int, int, Shot]]:
        wanted = defaultdict(list)
        for episode, picked in picks:
            spoil, clip = spoiling(self._texture, self._dice), self._clips[picked.clip]
            for view, (frame, camera) in enumerate(self._plan(picked, clip.stretch(video))):
                wanted[frame + clip.skipped].append((episode, view, camera, spoil))
        with closing(prefetched(video.__getitem__, sorted(wanted))) as pictures:
            for frame, picture in pictures:
                for episode, view, camera, spoil in wanted.pop(frame):
                    yield episode, view, spoil(camera(picture), view // NEARBY)

    def _plan(self, picked: Pick, pixel: tuple[float, float]) -> Iterator[tuple[int, Camera]]:
        dice = self._dice
        truth = {f: box.scaled(*pixel) for f, box in self._clips[picked.clip].truth.items()}
        kind = dice.choice(list(KINDS), p=list(KINDS.values()))
        if kind == "part":
            return ((picked.frame, camera) for camera in self._on_part(truth[picked.frame]))
        labelled = np.array(list(truth))
        later = picked.frame + dice.normal(0, dice.choice([10, 40, 120]))
        frames = [
            int(labelled[np.abs(labelled - start - step * (at - 1)).argmin()])
            for start in (picked.frame, labelled[np.abs(labelled - later).argmin()])
            for step in [dice.integers(1, 5)]
            for at in range(NEARBY)
        ]
        if kind == "made up":
            return zip(frames, self._on_figure(), strict=True)
        stretch = math.exp(dice.normal(0, 0.15))
        return ((frame, self._on(truth[frame], stretch, dice.normal(0, 2))) for frame in frames)

    def _walk(self, far: float, near: float, *shape: int) -> Array:
        """[views, ...]: a value that changes by `far` between the times, and by `near` within."""
        dice = self._dice
        steps = dice.normal(0, near * dice.uniform(0.2, 1.5), (TIMES, NEARBY, *shape)).cumsum(1)
        starts = dice.normal(0, far * dice.uniform(0.1, 1.5), (TIMES, 1, *shape))
        return np.reshape(starts + steps, (-1, *shape))

    def _aim(self, box: Box, stretch: float = 1.0) -> Aim:
        """A window that was cut around the true box would give its size away."""
        dx, dy, scale, shape = self._dice.normal(0, (0.15, 0.15, 0.8, 0.6))
        error = self._dice.uniform(0.02, 0.28)
        w, h = box.w * math.exp((scale + shape) * error), box.h * math.exp((scale - shape) * error)
        centre = box.centre[0] + dx * box.w, box.centre[1] + dy * box.h
        near = Window.around(Box.from_centre(*centre, w * stretch, h / stretch), TARGET_SIDE, SIDE)
        window = replace(near, zoom_x=near.zoom_x * stretch, zoom_y=near.zoom_y / stretch)
        return Aim(window, (w * window.zoom_x, h * window.zoom_y))

    def _on(self, box: Box, stretch: float, degrees: float) -> Camera:
        window, guess = self._aim(box, stretch)
        (x, y, w, h), zoom = window.to_window(box), np.array([window.zoom_x, window.zoom_y])
        x, y = turning(math.radians(-degrees)) @ ((x, y) / zoom) * zoom
        return lambda picture: Shot(window.cut(picture, degrees), (x, y, w, h), guess)

    def _on_part(self, whole: Box) -> Iterator[Camera]:
        dice = self._dice
        sides = math.sqrt(whole.area) * dice.uniform(0.2, 0.7) * np.exp(dice.normal(0, 0.2, 2))
        centre, (w, h) = whole.centre + dice.uniform(-0.4, 0.4, 2) * whole[2:], sides.clip(14)
        for degrees, stretch in zip(self._walk(12, 3), np.exp(self._walk(0.1, 0.03)), strict=True):
            turned = np.linalg.norm(turning(math.radians(degrees)) * (w, h), axis=1)
            yield self._on(Box.from_centre(*centre, *turned), stretch, degrees)

    def _on_figure(self) -> Iterator[Camera]:
        dice = self._dice
        figure = Figure.random([recolouring(dice)(self._texture()) for _ in range(3)], dice)
        shape, ground = np.exp(dice.normal(0, 0.25) * np.array([1, -1])), dice.uniform(0.02, 0.11)
        for bends, turn, squeeze, place in zip(
            self._walk(0.4, 0.15, len(figure.parts)),
            dice.normal(0, 0.5) + self._walk(0.5, 0.1),
            np.exp(self._walk(0.12, 0.04, 2)),
            0.5 + self._walk(0.12, 0.012, 2).clip(-0.3, 0.3),
            strict=True,
        ):
            posed = figure.posed(turning(turn) * shape * squeeze, bends)
            yield partial(_shot_of, posed, self._aim(posed.box), place, ground)

    def _texture(self) -> Picture:
        texture = self.textures[self._dice.integers(len(self.textures))]
        return np.roll(texture, self._dice.normal(0, 18, 2).astype(int), (0, 1))


def _shot_of(figure: Figure, aim: Aim, place: Array, size: float, picture: Picture) -> Shot:
    """`place` and `size`, that of the figure's radius, are shares of the picture."""
    (height, width, _), window = picture.shape, aim.window
    zoom = np.array([window.zoom_x, window.zoom_y]) / (size * min(height, width))
    scene = Window(place[0] * width, place[1] * height, zoom[0], zoom[1], SIDE).cut(picture)
    return Shot(figure.pasted(scene, window), window.to_window(figure.box), aim.guess)
