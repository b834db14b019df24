"""Training samples from keyframes, the only boxes that a tracker takes as truth."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, cycle, islice, zip_longest
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from boxtrail.tracking.backbone import Backbone
from boxtrail.tracking.crops import CropFeatures
from boxtrail.tracking.edges import Edges
from boxtrail.tracking.features import Encoded, Features, Projection
from boxtrail.tracking.interface import Example
from boxtrail.tracking.maps import MapFeatures
from boxtrail.tracking.memory import Samples
from boxtrail.tracking.regression import BoxRegressor
from boxtrail.tracking.sampling import Sampler, offsets_to
from boxtrail.tracking.settings import FeatureSettings, Settings
from boxtrail.tracking.windows import Window
from boxtrail.video import Picture

ERASED = 60
OTHERS, OTHER_SAMPLES = 6, 40
"""So many other objects are studied at most, each for this many negatives."""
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
    positives: list[Samples]
    negatives: list[Samples]
    regressor: BoxRegressor | None
    edges: Edges | None
    starts: list[tuple[Encoded, Tensor]]  # each example's window, and its box there


def _changed_views(
    examples: Sequence[Example], settings: Settings
) -> Iterator[tuple[Picture, tuple[float, ...]]]:
    """The examples take turns, so that more keyframes cost no more views."""
    for (degrees, mirrored, blur), (picture, box, _) in zip(CHANGES, cycle(examples)):
        window = Window.around(box, settings.features.target_side, settings.view_side)
        view = window.cut(picture, degrees * settings.turn, mirrored)
        if blur:
            view = np.asarray(cv2.GaussianBlur(view, (0, 0), blur), np.uint8)
        yield view, window.to_window(box)


def _swapped_views(
    examples: Sequence[Example], settings: Settings
) -> Iterator[tuple[Picture, Picture, tuple[float, ...]]]:
    """The object on other ground, and its ground without it: the scenery is not the object."""
    for (across, down), (picture, box, _) in zip(
        ((1, 0), (-1, 0), (0, 1), (0, -1)), cycle(examples)
    ):
        window = Window.around(box, settings.features.target_side, settings.view_side)
        beside = box._replace(x=box.x + 1.3 * across * box.w, y=box.y + 1.3 * down * box.h)
        scene = window.cut(picture)
        ground = Window.around(beside, settings.features.target_side, settings.view_side).cut(
            picture
        )
        truth = window.to_window(box)
        axis = np.abs(np.arange(window.side, dtype=np.float32) - (window.side - 1) / 2) * 2
        radius = ((axis / truth[2]) ** 3 + (axis[:, None] / truth[3]) ** 3) ** (1 / 3)
        inside = np.clip((1.1 - radius) / 0.2, 0, 1)
        pasted = cv2.blendLinear(scene, ground, inside, 1 - inside)
        erased = cv2.blendLinear(ground, scene, inside, 1 - inside)
        yield np.asarray(pasted, np.uint8), np.asarray(erased, np.uint8), truth


def _other_views(
    examples: Sequence[Example], settings: Settings
) -> Iterator[tuple[Picture, tuple[float, ...]]]:
    """Each example's first other object, then each one's second, and so on."""
    rounds = zip_longest(*([(picture, box) for box in others] for picture, _, others in examples))
    for picture, box in islice(filter(None, chain(*rounds)), OTHERS):
        window = Window.around(box, settings.features.target_side, settings.view_side)
        yield window.cut(picture), window.to_window(box)


def new_features(
    backbone: Backbone, settings: FeatureSettings, projections: Sequence[Projection] = ()
) -> Features:
    return (CropFeatures if settings.crop else MapFeatures)(backbone, settings, projections)


def study(
    examples: Sequence[Example],
    backbone: Backbone,
    settings: Settings,
    sampler: Sampler,
    projections: Sequence[Projection],
) -> Lesson:
    looks, (good, bad) = settings.features, settings.keyframe_samples
    features = new_features(backbone, looks, projections)
    place = partial(torch.tensor, device=sampler.device)

    def take(encoded: Encoded, boxes: Tensor) -> Samples:
        return Samples(features.pool(encoded, boxes), boxes, [encoded.pixels] * len(boxes))

    scenes, truths = [], []
    for picture, box, _ in examples:
        window = Window.around(box, looks.target_side, looks.wide_window)
        scenes.append(window.cut(picture))
        truths.append(place(window.to_window(box)))
    plain = list(zip(features.fit(scenes, truths), truths, strict=True))
    each, limit = bad // len(plain), settings.keyframe_negative_iou
    negatives = [take(e, sampler.negatives(truth, each, e.side, limit)) for e, truth in plain]
    groups = [(plain, 1.0)]
    if settings.augment:
        turned, turned_at = zip(*_changed_views(examples, settings), strict=True)
        pasted, erased, swapped_at = zip(*_swapped_views(examples, settings), strict=True)
        encoded_views = features.encode_all([*turned, *pasted])
        changed = list(zip(encoded_views, map(place, turned_at + swapped_at), strict=True))
        for ground, at in zip(features.encode_all(erased), swapped_at, strict=True):
            negatives.append(take(ground, sampler.positives(place(at), ERASED)))
        groups = [(plain, 0.3), (changed, 0.7)]
    if others := list(_other_views(examples, settings)):
        windows, places = zip(*others, strict=True)
        for other, at in zip(features.encode_all(windows), places, strict=True):
            negatives.append(take(other, sampler.positives(place(at), OTHER_SAMPLES)))
    positives, near_misses, corrections = [], [], []
    for views, share in groups:
        for encoded, truth in views:
            part = share / len(views)
            positives.append(take(encoded, sampler.positives(truth, max(int(good * part), 1))))
            if settings.regression:
                boxes = sampler.near_misses(truth, max(int(settings.near_misses * part), 1))
                near_misses.append(features.pool(encoded, boxes))
                corrections.append(offsets_to(boxes, truth))
    regressor = None
    if settings.regression:
        regressor = BoxRegressor(torch.cat(near_misses), torch.cat(corrections), settings.ridge)
    edges = None
    if settings.edge_rate:
        edges = Edges(features, plain, settings.edge_rate / (looks.foreground * looks.length))
    return Lesson(features, positives, negatives, regressor, edges, plain)
