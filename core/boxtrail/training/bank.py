"""The samples of a training run. The backbone is frozen, so their features are made only once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from boxtrail.clips import Clip
from boxtrail.errors import BoxtrailError
from boxtrail.tracking.features import Features
from boxtrail.tracking.sampling import Sampler
from boxtrail.tracking.settings import Settings
from boxtrail.training.recipes import Recipe
from boxtrail.training.views import MIN_SIDE, View, Viewer
from boxtrail.video.base import Progress

SCENES = 96
"""The fixed projection is fitted on this many windows."""
MADE_UP = -1
Item = TypeVar("Item")


@dataclass(frozen=True)
class Bank:
    positives: Tensor  # [pairs, frames of a pair, count, length]
    negatives: Tensor  # [pairs, count, length], from the first frame
    objects: Tensor  # [pairs], a clip's number or MADE_UP; one clip's are in order of time


def split(clips: Sequence[Clip], share: float, seed: int) -> tuple[list[Clip], list[Clip]]:
    """For training and for validation. All the objects of one video go to the same side."""
    videos = list(dict.fromkeys(clip.source for clip in clips))
    count = min(max(round(share * len(videos)), 1), len(videos) - 1)
    held = {videos[at] for at in np.random.default_rng(seed).permutation(len(videos))[:count]}
    return [c for c in clips if c.source not in held], [c for c in clips if c.source in held]


def fit_projections(features: Features, clips: Sequence[Clip], viewer: Viewer) -> None:
    if not features.projections:
        seen = viewer.views(clips, SCENES)
        features.fit(_some([views[0].pixels for _, views in seen], clips))


@torch.no_grad()
def fill_bank(
    clips: Sequence[Clip],
    features: Features,
    settings: Settings,
    recipe: Recipe,
    sampler: Sampler,
    seed: int,
    progress: Progress,
) -> Bank:
    viewer = Viewer(settings.features.target_side, recipe, seed)
    paired, (good, bad) = recipe.paired, recipe.samples
    objects: list[int] = []
    for number, views in viewer.views(clips, recipe.pairs):
        samples: list[Tensor] = []
        for view in views:
            encoded = features.encode(view.pixels)
            box = torch.tensor(view.box, dtype=torch.float32, device=sampler.device)
            boxes = [_nudged(box, view, good, sampler) if paired else sampler.positives(box, good)]
            if not samples and paired:
                boxes.insert(0, sampler.off_centre(box, bad))
            elif not samples:
                limit = settings.keyframe_negative_iou
                boxes.insert(0, sampler.negatives(box, bad, encoded.side, limit))
            samples.append(features.pool(encoded, torch.cat(boxes)))
        row = torch.cat(samples)
        if not objects:
            rows = row.new_empty(recipe.pairs, *row.shape)
        rows[len(objects)] = row
        objects.append(MADE_UP if number is None else number)
        progress(len(objects) / recipe.pairs)
    count = len(_some(objects, clips))
    rows = rows[:count]
    positives = rows[:, bad:].unflatten(1, (-1, good))
    return Bank(positives, rows[:, :bad], torch.tensor(objects, device=sampler.device))


def _nudged(box: Tensor, view: View, count: int, sampler: Sampler) -> Tensor:
    """CD-CNN's positives: shifted by 1 or 2 of the picture's pixels, or less on a tiny object."""
    step = torch.minimum(box.new_tensor(view.pixel), box[2:] / 32)
    steps = sampler.choose(box.new_tensor([-2, -1, 1, 2]), 2 * count).view(count, 2)
    return torch.cat([box[:2] + steps * step, box[2:].expand(count, 2)], 1)


def _some(found: list[Item], clips: Sequence[Clip]) -> list[Item]:
    if not found:
        raise BoxtrailError(
            f"The boxes of {clips[0].labels} are mostly off the picture or under {MIN_SIDE} pixels "
            "a side, so there is nothing to learn from."
        )
    return found
