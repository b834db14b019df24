"""Fitting a box to an object that changes its shape.

Where the foreground map shows more of the object across one of the box's edges than it did on the
keyframes, that edge moves out; where it shows less, in.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from boxtrail.tracking.features import Encoded, Features
from boxtrail.tracking.sampling import shifted

STRIPS = [
    (0.52, 0, -0.9, -0.2),
    (-0.52, 0, -0.9, -0.2),
    (0, 0.52, -0.2, -0.9),
    (0, -0.52, -0.2, -0.9),
]
"""Offsets from a box to strips across its right, left, lower and upper edges."""
NOISE = 0.025
"""This much of each move is left out, so that a rigid object keeps its box."""


class Edges:
    def __init__(
        self, features: Features, keyframes: Sequence[tuple[Encoded, Tensor]], rate: float
    ) -> None:
        """`rate` is how many box sides an edge moves for the foreground's strength."""
        self._features, self._rate = features, rate
        self._strips = keyframes[0][1].new_tensor(STRIPS)
        self._usual = torch.stack([self._cover(*keyframe) for keyframe in keyframes]).mean(0)

    def fitted(self, encoded: Encoded, box: Tensor) -> Tensor:
        change = self._cover(encoded, box) - self._usual
        moves = F.softshrink(change * self._rate, NOISE).view(2, 2)  # [axis, far or near edge]
        return shifted(box, torch.cat([(moves[:, 0] - moves[:, 1]) / 2, moves.sum(1)]))

    def _cover(self, encoded: Encoded, box: Tensor) -> Tensor:
        pooled = self._features.pool(encoded, shifted(box, self._strips))
        return pooled.view(len(STRIPS), sum(self._features.points), -1)[..., 0].float().mean(1)
