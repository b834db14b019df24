"""The other objects that a tracker is shown, so that it does not take one of them for its own."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from boxtrail.assist.plan import Others, Plan
from boxtrail.document.document import Document
from boxtrail.document.track import Track
from boxtrail.geometry import Box, Boxes, ious

NEAREST = 3
APART_IOU = 0.2
"""A box that overlaps the object by more shows too much of it."""
MIN_SIDE = 4


def with_others(plans: Iterable[Plan], document: Document) -> list[Plan]:
    """On each frame that a plan learns from, the nearest other objects."""
    plans = list(plans)
    own = [_examples(plan) for plan in plans]
    frames = np.array(sorted({frame for boxes in own for frame in boxes}))
    ids = np.array(list(document.tracks))
    boxes = np.stack([_boxes_on(track, frames) for track in document.tracks.values()], 1)
    return [
        replace(plan, others=_nearest(mine, boxes[frames.searchsorted([*mine])], ids != plan.track))
        for plan, mine in zip(plans, own, strict=True)
    ]


def _examples(plan: Plan) -> dict[int, Box]:
    gaps = [end for leg in plan.legs if leg.far for end in (leg, leg.turned())]
    return {**dict(plan.keyframes), **{end.origin: end.box for end in gaps}}


def _boxes_on(track: Track, frames: np.ndarray) -> Boxes:
    """On the straight line where it has none yet, and zeros where it is not there."""
    known, boxes = track.entries.frames[track.labelled], track.entries.column("box")[track.labelled]
    if not len(known):
        return np.zeros((len(frames), 4))
    found = np.transpose([np.interp(frames, known, values, 0, 0) for values in boxes.T])
    return np.where(track.outside(frames)[:, None], 0, found).round().astype(np.float32)


def _nearest(own: dict[int, Box], boxes: Boxes, foreign: np.ndarray) -> Others:
    """`boxes` is [frames, tracks, 4]."""
    mine = np.array([*own.values()])[:, None]
    usable = foreign & (boxes[..., 2:].min(-1) >= MIN_SIDE) & (ious(boxes, mine) < APART_IOU)
    offsets = boxes - mine
    distances = np.linalg.norm(offsets[..., :2] + offsets[..., 2:] / 2, axis=-1)
    ranks = np.where(usable, distances, np.inf).argsort(1)[:, :NEAREST]
    return {
        frame: tuple(Box(*here[at].tolist()) for at in rank if fits[at])
        for frame, here, rank, fits in zip(own, boxes, ranks, usable, strict=True)
        if fits.any()
    }
