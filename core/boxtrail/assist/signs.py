"""What is known of each box of a filled gap, for its doubt."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from boxtrail.assist.doubt import Signs
from boxtrail.assist.line import gap_signs
from boxtrail.assist.plan import Leg
from boxtrail.document.entry import Entry, Source
from boxtrail.geometry import Box, iou
from boxtrail.odds import logit

USUAL = 0.1
"""A frame that only one pass came to counts as confirmed with this much disagreement."""
AROUND = 9
"""A frame's doubt also depends on this many frames around it."""


def _around(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.convolve(np.pad(values, AROUND // 2, "edge"), np.full(AROUND, 1 / AROUND), "valid")


def disagreement(row: Sequence[Entry | None]) -> float:
    """Between the forward passes and the backward ones."""
    pairs = [1 - iou(a.box, b.box) for a in row[::2] if a for b in row[1::2] if b]
    return fmean(pairs) if pairs else USUAL


def filled_signs(
    leg: Leg, boxes: list[Box], rows: Sequence[Sequence[Entry | None]], entries: list[Entry]
) -> list[Signs]:
    """For each frame: its final box, every pass's sighting, and the one whose scores it keeps."""
    assert leg.far
    apart = np.sqrt([max(disagreement(row), 0) for row in rows])
    own = np.array([logit(entry.doubt or 0) for entry in entries])
    moves = np.array([1 - iou(a, b) for a, b in pairwise([leg.box, *boxes, leg.far])])
    columns = {
        "disagreement": apart,
        "disagreement_around": _around(apart),
        "pass": own,
        "pass_around": _around(own),
        "pass_in_gap": np.full(len(boxes), own.mean()),
        "smallness": np.array([max(box.area, 1) ** -0.25 for box in boxes]),
        "blind": np.array([entry.source is Source.INTERPOLATED for entry in entries], float),
        "moved": np.array([1 - iou(box, e.box) for box, e in zip(boxes, entries, strict=True)]),
        "speed": _around((moves[1:] + moves[:-1]) / 2),
    }
    values = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [
        {**place, **dict(zip(columns, row, strict=True))}
        for place, row in zip(gap_signs(leg), values, strict=True)
    ]
