"""SGD with momentum. torch.optim would add over a second of imports to the first box."""

from collections.abc import Sequence

import torch
from torch import Tensor


def descend(
    weights: Sequence[Tensor],
    velocities: Sequence[Tensor],
    slopes: Sequence[Tensor],
    rates: Sequence[float],
    momentum: float,
    decay: float = 0.0,
) -> None:
    """One step, in place."""
    for weight, velocity, slope, rate in zip(weights, velocities, slopes, rates, strict=True):
        torch.add(slope, velocity, alpha=momentum, out=velocity)
        if decay:
            velocity.add_(weight, alpha=decay)
        weight.sub_(velocity, alpha=rate)
