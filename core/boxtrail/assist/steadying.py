"""Steadying a path where other objects pass over it.

There a tracker clings to the part that still shows, or goes off with the other object. So the path
is taken as a noisy view of smooth motion, the noisier the more of it is covered or disputed, and
the keyframes before and after the gap tell how smooth the motion is. It is Gaussian process
regression on the departure from the straight line, in box sides. Erratic motion is left alone.
"""

import numpy as np
from numpy.typing import NDArray

from boxtrail.assist.crowd import Surroundings
from boxtrail.assist.plan import Leg
from boxtrail.geometry import Box, Boxes, intersections

Array = NDArray[np.float64]
LONGEST = 150
"""Frames. In a longer gap the keyframes say too little of the motion."""
TOUCHED, CARRIED = 0.05, 0.5
"""Shares of the box. What covers it by `CARRIED` at both ends goes along with it, as a rider's
horse does, and does not cross it."""
BENDS, BEND_FRAMES = np.array([0.02, 0.06, 0.2, 0.6, 2.0]), 30
"""How far paths may stray in the middle of so many frames. Each counts by how well it fits."""
NOISE, COVERED_NOISE, DISPUTED_NOISE, USUAL_DISAGREEMENT = 0.07, 0.4, 1.5, 0.15
NOISE_LASTS, JITTER, KEYFRAME_NOISE = 15, 0.3, 0.05
AGREED, MOVE, STRAIGHT_MOVE, STRAIGHT_BEND = 0.3, 0.08, 0.6, 0.05
"""Boxes that the passes agree on may be moved by about `MOVE`, and by `STRAIGHT_MOVE` more where
the keyframes lie on a line. A fit that needs more is not of this motion."""


def steadied(leg: Leg, path: list[Box], disagreement: Array, around: Surroundings) -> list[Box]:
    assert leg.far
    count, ends = len(path), _centred(np.array([leg.box, leg.far]))
    beyond = [(frame - leg.origin) * leg.frames.step for frame, _ in around.keyframes]
    times = np.r_[1 : count + 1, beyond] / (count + 1)
    line = ends[0] + (ends[1] - ends[0]) * times[:, None]
    covered = _covered(leg, np.array(path), _cornered(line[:count]), around.others)
    if covered.max() < TOUCHED:
        return path
    sides = np.tile(np.vstack([line[:count, 2:], *[ends[:, 2:].mean(0)] * len(beyond)]), 2)
    away = (_centred(np.array([*path, *(box for _, box in around.keyframes)])) - line) / sides
    noise = (
        NOISE
        + COVERED_NOISE * covered
        + DISPUTED_NOISE * (disagreement - USUAL_DISAGREEMENT).clip(0)
    )
    moves = _fitted(times, away, noise) - away[:count]
    agreed = np.linalg.norm(moves[disagreement < AGREED, :2], axis=1)
    needed = np.sqrt(np.mean(agreed**2)) if len(agreed) else 0
    trust = 1 / (1 + (needed / _allowed_move(times[count:], away[count:])) ** 4)
    boxes = _cornered(line[:count] + (away[:count] + trust * moves) * sides[:count])
    return [
        new if (new := Box(*row)).is_sound else old
        for row, old in zip(boxes.tolist(), path, strict=True)
    ]


def _centred(boxes: Boxes) -> Array:
    return np.hstack([boxes[:, :2] + boxes[:, 2:] / 2, boxes[:, 2:]])


def _cornered(rows: Array) -> Boxes:
    return np.hstack([rows[:, :2] - rows[:, 2:] / 2, rows[:, 2:]])


def _covered(leg: Leg, path: Boxes, line: Boxes, others: Boxes) -> Array:
    """On each frame, the largest share that another object covers of the path or of the line."""
    own = np.array([[leg.box, *boxes, leg.far] for boxes in (path, line)])[:, :, None]
    shares = (intersections(own, others)[..., 2:].prod(-1) / own[..., 2:].prod(-1)).max(0)
    crossing = np.minimum(shares[0], shares[-1]) < CARRIED
    return np.asarray(shares[1:-1, crossing].max(1, initial=0))


def _fitted(times: Array, away: Array, noise: Array) -> Array:
    """`times` and `away` have the gap's frames, then the keyframes beyond. Its ends are 0, 1."""
    count, pinned = len(noise), np.c_[np.eye(len(times)), times - 1, -times]
    points, frames = np.r_[times, 0, 1], np.arange(len(noise))
    spline = pinned @ (4 * abs(points[:, None] - points) ** 3) @ pinned.T
    signals = (BENDS**2 * ((count + 1) / BEND_FRAMES) ** 3)[:, None, None] * spline
    lasting = np.exp(-abs(frames[:, None] - frames) / NOISE_LASTS) + JITTER**2 * np.eye(count)
    errors = np.zeros_like(spline)
    errors[:count, :count] = noise[:, None] * lasting * noise
    errors[count:, count:] = KEYFRAME_NOISE**2 * pinned[count:] @ pinned[count:].T
    weights = np.linalg.solve(signals + errors, away[None])
    # The centre's two axes share one amount of bending, and so do the two sides.
    misfits = (away * weights).sum(1).reshape(-1, 2, 2).sum(2) / 2
    evidence = -misfits - np.linalg.slogdet(signals + errors)[1][:, None]
    chances = np.exp(evidence - evidence.max(0))
    shares = np.repeat(chances / chances.sum(0), 2, 1)[:, None]
    return np.asarray((shares * (signals @ weights)).sum(0)[:count])


def _allowed_move(times: Array, away: Array) -> float:
    """By how far a parabola through each keyframe beyond the gap strays in the gap's middle."""
    if not len(times):
        return MOVE
    bend = np.mean(np.linalg.norm(away[:, :2], axis=1) / (4 * times * (times - 1)))
    return float(MOVE + STRAIGHT_MOVE / (1 + (bend / STRAIGHT_BEND) ** 4))
