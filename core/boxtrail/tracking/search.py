"""Finding the best box in a window."""

from collections.abc import Callable
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from boxtrail.tracking.likeness import direction_of
from boxtrail.tracking.sampling import Sampler, shifted
from boxtrail.tracking.settings import Settings
from boxtrail.tracking.windows import Window

MARGIN = 8
SAME_PEAK = 0.2
"""On a spiral, the top few are averaged only within this many box sides of the best."""


class Scored(NamedTuple):
    boxes: Tensor  # [N, 4]
    features: Tensor  # [N, length]
    logits: Tensor  # [N, branches]


class Found(NamedTuple):
    box: Tensor
    top: Scored  # what it is the mean of
    rough: Scored  # the first pass, whose first box is the last frame's
    close: Scored  # the second pass, or the first again where there is none
    direction: Tensor  # of the top's features


def combined(logits: Tensor, settings: Settings) -> Tensor:
    """The branches' logits [..., branches] as one."""
    if not settings.summed_softmax:
        return logits.mean(-1)
    # The logit of the mean probability ranks as BranchOut's Eq. 4 does, but never saturates.
    return F.logsigmoid(logits).logsumexp(-1) - F.logsigmoid(-logits).logsumexp(-1)


def distance_penalty(boxes: Tensor, settings: Settings) -> Tensor:
    """From the first box, which is the last frame's."""
    distances: Tensor = (boxes[:, :2] - boxes[0, :2]).norm(dim=1)
    penalties = distances * (settings.distance_penalty / settings.features.target_side)
    return penalties if settings.max_penalty is None else penalties.clamp_(max=settings.max_penalty)


def candidates(
    last: Tensor, window: Window, wide: bool, sampler: Sampler, settings: Settings
) -> Tensor:
    if wide:
        boxes = sampler.anywhere(last, 4 * settings.candidates, window.side)
    elif settings.spiral:
        count = int(settings.candidates * (window.side / settings.features.window) ** 1.5)
        boxes = sampler.spiral(last, count, window.side / 2 - MARGIN, settings.spiral)
    else:
        boxes = last.repeat(settings.candidates, 1)
        unit: Tensor | float = settings.features.target_side
        if settings.round_spread:
            zoom = last.new_tensor([window.zoom_x, window.zoom_y])
            unit = (last[2:] / zoom).mean() * zoom
        boxes[:, :2] += sampler.normal(len(boxes), 2) * (settings.spread * unit)
    if settings.size_spread:
        boxes[:, 2:] *= (sampler.normal(len(boxes), 1) * settings.size_spread).exp()
    boxes[0] = last
    return boxes


def search(
    boxes: Tensor,
    score: Callable[[Tensor], Scored],
    look: Tensor,
    sampler: Sampler,
    settings: Settings,
) -> Found:
    """Score the candidates, look closer around the best, and take the mean of the top few.

    `look` is the direction of the latest boxes' features.
    """
    rough = close = score(boxes)
    merits = combined(rough.logits, settings) - distance_penalty(boxes, settings)
    if settings.continuity:
        merits += rough.features @ (look * (settings.continuity / settings.features.length)).to(
            rough.features
        )
    if settings.close_candidates:
        offsets = sampler.offsets(settings.close_candidates, *settings.close_spread)
        close = score(shifted(boxes[merits.topk(1).indices], offsets))
        merits = combined(close.logits, settings)
    rows = merits.topk(settings.top).indices
    if settings.spiral:
        centres = close.boxes[rows, :2]
        near = (centres - centres[0]).norm(dim=1) < SAME_PEAK * settings.features.target_side
        rows = torch.where(near, rows, rows[0])
    top = Scored(*(values.index_select(0, rows) for values in close))
    box = top.boxes.mean(0)
    box[2:] = torch.lerp(boxes[0, 2:], box[2:], settings.size_rate)
    return Found(box, top, rough, close, direction_of(top.features))
