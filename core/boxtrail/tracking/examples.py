"""Training samples from keyframes, the only boxes that a tracker takes as truth."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from boxtrail.tracking.backbone import Backbone
from boxtrail.tracking.features import Features
from boxtrail.tracking.interface import Example
from boxtrail.tracking.sampling import Sampler, offsets_to
from boxtrail.tracking.settings import FeatureSettings
from boxtrail.tracking.windows import Window
from boxtrail.video import Picture

POSITIVES, NEGATIVES, NEAR_MISSES, ERASED = 640, 3000, 1000, 60
VIEW_SIDE = 160
# Degrees, mirrored, blur. Without these changed views a head trained on one frame is brittle.
CHANGES = (
    (0, True, 0.0),
    (0, False, 2.0),
    (15, False, 0.0),
    (-15, False, 0.0),
    (35, False, 0.0),
    (-35, False, 0.0),
    (0, True, 4.0),
)


class Lesson(NamedTuple):
    features: Features
    positives: Tensor
    negatives: Tensor
    near_misses: Tensor
    corrections: Tensor  # the offsets that mend the near misses


def _changed_views(
    examples: Sequence[Example], settings: FeatureSettings
) -> Iterator[tuple[Picture, tuple[float, ...]]]:
    """The examples take turns, so that more keyframes cost no more views."""
    for (degrees, mirrored, blur), (picture, box) in zip(CHANGES, cycle(examples)):
        window = Window.around(box, settings.target_side, VIEW_SIDE)
        view = window.cut(picture, degrees, mirrored)
        if blur:
            view = np.asarray(cv2.GaussianBlur(view, (0, 0), blur), np.uint8)
        yield view, window.to_window(box)


def _swapped_views(
    examples: Sequence[Example], settings: FeatureSettings
) -> Iterator[tuple[Picture, Picture, tuple[float, ...]]]:
    """The object on other ground, and its ground without it: the scenery is not the object."""
    for (across, down), (picture, box) in zip(((1, 0), (-1, 0), (0, 1), (0, -1)), cycle(examples)):
        window = Window.around(box, settings.target_side, VIEW_SIDE)
        beside = box._replace(x=box.x + 1.3 * across * box.w, y=box.y + 1.3 * down * box.h)
        scene = window.cut(picture)
        ground = Window.around(beside, settings.target_side, VIEW_SIDE).cut(picture)
        truth = window.to_window(box)
        axis = np.abs(np.arange(VIEW_SIDE, dtype=np.float32) - (VIEW_SIDE - 1) / 2) * 2
        radius = ((axis / truth[2]) ** 3 + (axis[:, None] / truth[3]) ** 3) ** (1 / 3)
        inside = np.clip((1.1 - radius) / 0.2, 0, 1)
        pasted = cv2.blendLinear(scene, ground, inside, 1 - inside)
        erased = cv2.blendLinear(ground, scene, inside, 1 - inside)
        yield np.asarray(pasted, np.uint8), np.asarray(erased, np.uint8), truth


def study(
    examples: Sequence[Example], backbone: Backbone, settings: FeatureSettings, sampler: Sampler
) -> Lesson:
    scenes, truths = [], []
    for picture, box in examples:
        window = Window.around(box, settings.target_side, settings.wide_window)
        scenes.append(window.cut(picture))
        truths.append(torch.tensor(window.to_window(box), device=sampler.device))
    features = Features(backbone, settings, scenes)
    plain = list(zip(features.scenes, truths, strict=True))
    changed = [
        (features.encode(view), torch.tensor(truth, device=sampler.device))
        for view, truth in _changed_views(examples, settings)
    ]
    negatives = [
        features.pool(encoded, sampler.negatives(truth, NEGATIVES // len(plain), encoded.side))
        for encoded, truth in plain
    ]
    for pasted, erased, where in _swapped_views(examples, settings):
        truth = torch.tensor(where, device=sampler.device)
        changed.append((features.encode(pasted), truth))
        negatives.append(features.pool(features.encode(erased), sampler.positives(truth, ERASED)))
    positives, near_misses, corrections = [], [], []
    for views, share in ((plain, 0.3), (changed, 0.7)):
        for encoded, truth in views:
            part = share / len(views)
            positives.append(
                features.pool(encoded, sampler.positives(truth, int(POSITIVES * part)))
            )
            boxes = sampler.near_misses(truth, int(NEAR_MISSES * part))
            near_misses.append(features.pool(encoded, boxes))
            corrections.append(offsets_to(boxes, truth))
    return Lesson(features, *map(torch.cat, (positives, negatives, near_misses, corrections)))
