"""Making tracks of boxes that have no ids."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from boxtrail.geometry import Boxes, ious

SAME_IOU = 0.3
MAX_PAIRS = 10**6
"""Frames more crowded than this are not linked."""


def linked(turns: NDArray[np.integer], boxes: Boxes) -> NDArray[np.integer]:
    """A number for each box, shared with the box of the turn before that it overlaps best.

    `turns` counts the labelled frames, and is in order.
    """
    numbers = np.arange(len(turns))
    edges = [*np.unique(turns, return_index=True)[1].tolist(), len(turns)]
    for (first, start), (_, stop) in pairwise(pairwise(edges)):
        if turns[start] > turns[first] + 1 or (start - first) * (stop - start) > MAX_PAIRS:
            continue
        overlaps = ious(boxes[first:start, None], boxes[start:stop])
        while overlaps.max() >= SAME_IOU:
            before, now = np.unravel_index(overlaps.argmax(), overlaps.shape)
            numbers[start + now] = numbers[first + before]
            overlaps[before] = overlaps[:, now] = 0
    return numbers
