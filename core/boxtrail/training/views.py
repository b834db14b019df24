"""Windows onto labelled objects, and made-up ones, in pairs of one frame and the next."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from boxtrail.clips import Clip
from boxtrail.geometry import Box
from boxtrail.tracking.windows import Window
from boxtrail.training.pasting import pasted_pair, recolouring
from boxtrail.training.recipes import Recipe
from boxtrail.video import Picture
from boxtrail.video.prefetch import prefetched

SIDES = 3
"""A view is this many times as wide as its object."""
TEXTURES = 200
MIN_SIDE, MIN_IN_VIEW = 4, 0.5


class View(NamedTuple):
    pixels: Picture
    box: tuple[float, ...]  # in the window
    pixel: tuple[float, float]  # the width and height there of one of the picture's pixels


class Pick(NamedTuple):
    clip: int
    frame: int


def pick(clips: Sequence[Clip], count: int, dice: np.random.Generator) -> list[Pick]:
    """Labelled frames, in order. A video with more boxes has more, but by their square root."""
    boxes: Counter[Path] = Counter()
    for clip in clips:
        boxes[clip.source] += len(clip.truth)
    weights = np.array([len(clip.truth) / boxes[clip.source] ** 0.5 for clip in clips])
    counts = dice.multinomial(count, weights / weights.sum())
    return [
        Pick(number, int(frame))
        for number, (clip, each) in enumerate(zip(clips, counts, strict=True))
        for frame in np.sort(np.resize(dice.permutation(list(clip.truth)), each))
    ]


class Viewer:
    def __init__(self, target_side: float, recipe: Recipe, seed: int) -> None:
        self._target, self._side, self._recipe = target_side, round(SIDES * target_side), recipe
        self._dice = np.random.default_rng(seed)
        self._textures: list[Picture] = []

    def views(self, clips: Sequence[Clip], count: int) -> Iterator[tuple[int | None, list[View]]]:
        """Up to `count` times: a clip's number, or None for a made-up object, and its views."""
        by_video: dict[Path, list[Pick]] = defaultdict(list)
        for picked in pick(clips, count, self._dice):
            by_video[clips[picked.clip].source].append(picked)
        groups = list(by_video.values())
        for at in self._dice.permutation(len(groups)):
            yield from self._of_video(clips, groups[at])

    def _of_video(
        self, clips: Sequence[Clip], picks: Sequence[Pick]
    ) -> Iterator[tuple[int | None, list[View]]]:
        picks = sorted(picks, key=lambda p: p.frame + clips[p.clip].skipped)
        wanted = []
        for number, frame in picks:
            # Without a true box on the next frame, another view of this one stands in for it.
            pair = [frame, frame + (frame + 1 in clips[number].truth)][: 1 + self._recipe.paired]
            wanted.append([(f + clips[number].skipped, clips[number].truth[f]) for f in pair])
        numbers = sorted({frame for frames in wanted for frame, _ in frames})
        longest = max((clips[number] for number, _ in picks), key=lambda clip: max(clip.truth))
        with longest.open() as video, closing(prefetched(video.__getitem__, numbers)) as pictures:
            held: dict[int, Picture] = {}
            for (number, _), frames in zip(picks, wanted, strict=True):
                held = {f: picture for f, picture in held.items() if f >= frames[0][0]}
                while frames[-1][0] not in held:
                    held.update([next(pictures)])
                stretch = clips[number].stretch(video)
                seen = [(held[frame], box.scaled(*stretch)) for frame, box in frames]
                if self._dice.random() < self._recipe.generated and self._textures:
                    yield None, self._made_up(seen[0][0])
                elif all(_is_fit(box, box.clipped(video.size)) for _, box in seen):
                    yield number, self._cut(seen)

    def _cut(self, seen: Sequence[tuple[Picture, Box]]) -> list[View]:
        dice, varied, views = self._dice, self._recipe.varied, []
        mirrored, recolour = varied and dice.random() < 0.5, recolouring(dice, varied)
        for picture, box in seen:
            # As in tracking, the window is never quite on the object.
            (dx, dy), (w, h) = dice.normal(0, 0.06, 2), np.exp(dice.normal(0, 0.06, 2))
            cx, cy = box.centre
            near = Box.from_centre(cx + dx * box.w, cy + dy * box.h, w * box.w, h * box.h)
            window = Window.around(near, self._target, self._side)
            x, *rest = window.to_window(box)
            pixels = recolour(window.cut(picture, dice.normal(0, 2), mirrored))
            zoom = window.zoom_x, window.zoom_y
            views.append(View(pixels, (-x if mirrored else x, *rest), zoom))
        if len(self._textures) == TEXTURES:
            del self._textures[dice.integers(TEXTURES)]
        self._textures.append(views[0].pixels)
        return views

    def _made_up(self, ground: Picture) -> list[View]:
        texture = self._textures[self._dice.integers(len(self._textures))]
        pair = pasted_pair(texture, ground, self._target, self._dice)
        return [View(pixels, box, (1.0, 1.0)) for pixels, box in pair]


def _is_fit(box: Box, in_view: Box) -> bool:
    return min(box.w, box.h) >= MIN_SIDE and in_view.area >= MIN_IN_VIEW * box.area
