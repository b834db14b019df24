"""The other objects that a tracker is shown, so that it does not take one of them for its own."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from boxtrail.assist.crowd import Crowd
from boxtrail.assist.plan import Others, Plan
from boxtrail.document.document import Document
from boxtrail.geometry import Box, ious

NEAREST = 3
APART_IOU = 0.2
"""A box that overlaps the object by more shows too much of it."""
MIN_SIDE = 4


def with_others(plans: Iterable[Plan], document: Document) -> list[Plan]:
    """Each with the crowd, and the nearest other objects on each frame that it learns from."""
    if len(document.tracks) < 2:
        return list(plans)
    crowd = Crowd(document)
    return [replace(plan, crowd=crowd, others=_nearest(plan, crowd)) for plan in plans]


def _examples(plan: Plan) -> dict[int, Box]:
    gaps = [end for leg in plan.legs if leg.far for end in (leg, leg.turned())]
    return {**dict(plan.keyframes), **{end.origin: end.box for end in gaps}}


def _nearest(plan: Plan, crowd: Crowd) -> Others:
    own = _examples(plan)
    boxes = crowd.boxes_on(np.array([*own])).round()[:, crowd.apart_from(plan.track)]
    mine = np.array([*own.values()])[:, None]
    usable = (boxes[..., 2:].min(-1) >= MIN_SIDE) & (ious(boxes, mine) < APART_IOU)
    offsets = boxes - mine
    distances = np.linalg.norm(offsets[..., :2] + offsets[..., 2:] / 2, axis=-1)
    ranks = np.where(usable, distances, np.inf).argsort(1)[:, :NEAREST]
    return {
        frame: tuple(Box(*here[at].tolist()) for at in rank if fits[at])
        for frame, here, rank, fits in zip(own, boxes, ranks, usable, strict=True)
        if fits.any()
    }
