"""What the branch inspector shows of one frame. Nothing here draws a random number."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
import torch
from torch import Tensor

from boxtrail.geometry import Box
from boxtrail.tracking.interface import Insight
from boxtrail.tracking.sampling import lattice
from boxtrail.tracking.search import Found, Scored, combined, distance_penalty
from boxtrail.tracking.settings import Settings
from boxtrail.tracking.windows import Window
from boxtrail.video import Picture

TOP_CANDIDATES = 32
"""Branches are compared on this many. On easy background all of them agree."""
CROPS, CROP_SIDE = 8, 48


def disagreement(found: Found, settings: Settings) -> Tensor:
    """[branches, branches]: the share of pairs of top candidates that two branches order unlike."""
    logits = found.rough.logits
    top = logits[combined(logits, settings).topk(TOP_CANDIDATES).indices]
    leads = (top[:, None] - top).flatten(0, 1).sign_()  # [ordered pairs, branches]
    opposed = leads.clamp(min=0).T @ leads.clamp(max=0).neg_()
    return opposed * (2 / (TOP_CANDIDATES * (TOP_CANDIDATES - 1)))


def look_inside(
    found: Found, window: Window, side: int, score: Callable[[Tensor], Scored], settings: Settings
) -> Insight:
    """`side` is the heat map's, in boxes."""
    boxes = torch.cat([found.rough.boxes, found.close.boxes])
    logits = torch.cat([found.rough.logits, found.close.logits])
    own = boxes[(logits - distance_penalty(boxes, settings)[:, None]).argmax(0)]
    grid = lattice(found.box, window.side, side)
    return Insight(
        boxes=tuple(window.to_picture(*box) for box in own.tolist()),
        region=window.to_picture(0, 0, window.side, window.side),
        heat=score(grid).logits.T.unflatten(1, (side, side)).half().cpu().numpy(),
        disagreement=disagreement(found, settings).cpu().numpy(),
    )


def spaced(rows: Tensor) -> Tensor:
    """As many of a batch's rows as the inspector shows, from all parts of it."""
    return rows[torch.linspace(0, len(rows) - 1, CROPS, device=rows.device).long()]


def crops(sources: Sequence[tuple[Picture, Sequence[float]]]) -> tuple[Picture, ...]:
    """Small pictures of boxes in their windows."""
    cut = []
    for pixels, (cx, cy, w, h) in sources:
        box = Box.from_centre(cx + len(pixels) / 2, cy + len(pixels) / 2, w, h)
        double = Window(*box.centre, 2 * CROP_SIDE / w, 2 * CROP_SIDE / h, 2 * CROP_SIDE)
        small = cv2.resize(double.cut(pixels), (CROP_SIDE,) * 2, interpolation=cv2.INTER_AREA)
        cut.append(np.asarray(small, np.uint8))
    return tuple(cut)
