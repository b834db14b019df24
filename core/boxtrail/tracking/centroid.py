"""CD-CNN's fully connected layers and its three losses, for offline and online training alike."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from boxtrail.tracking.sampling import Sampler
from boxtrail.tracking.settings import Ablation, CdCnnSettings

NAMES = [f"fc{layer}.{part}" for layer in range(1, 6) for part in ("weight", "bias")]
EMBEDDING = 4
"""The first this many of the weights make Φ; the others are the classifier."""


class Losses(NamedTuple):
    continuity: Tensor
    discrimination: Tensor
    softmax: Tensor

    def total(self, settings: CdCnnSettings) -> Tensor:
        """Eq. 7, less the terms that an ablation leaves out."""
        discrimination, softmax = settings.trade_offs
        if settings.ablation is Ablation.SOFTMAX_ONLY:
            return softmax * self.softmax
        if settings.ablation is Ablation.NO_DISCRIMINATION:
            discrimination = 0.0
        return self.continuity + discrimination * self.discrimination + softmax * self.softmax


def random_weights(length: int, settings: CdCnnSettings, sampler: Sampler) -> list[Tensor]:
    """In the order of NAMES. They start Φ at about unit length, where Eq. 4 has a slope."""
    sizes, embedding = (length, *settings.widths, 1), settings.widths[1]
    squares = [settings.features.length**2, sizes[1] * embedding / 2, 1, sizes[3] / 2, sizes[4]]
    weights = []
    for (inputs, outputs), square in zip(pairwise(sizes), squares, strict=True):
        weights.append(sampler.normal(outputs, inputs) / square**0.5)
        weights.append(torch.zeros(outputs, device=sampler.device))
    return weights


def embed(weights: Sequence[Tensor], features: Tensor) -> Tensor:
    """Φ: fc1 and fc2."""
    hidden = F.linear(features, weights[0].to(features.dtype)) + weights[1]
    return F.linear(hidden.relu(), *weights[2:4])


def classify(weights: Sequence[Tensor], embedded: Tensor) -> Tensor:
    """The logit of the object-centroid score p [..., 1]: fc3 to fc5."""
    hidden = F.linear(F.linear(embedded, *weights[4:6]).relu(), *weights[6:8]).relu()
    return F.linear(hidden, *weights[8:])


def squared_distances(these: Tensor, those: Tensor) -> Tensor:
    """[..., J, n] and [..., K, n] to [..., J, K]."""
    lengths = these.square().sum(-1)[..., None] + those.square().sum(-1)[..., None, :]
    return (lengths - 2 * these @ those.mT).clamp(min=0)


def losses(
    weights: Sequence[Tensor], positives: Tensor, partners: Tensor, negatives: Tensor, beta: float
) -> Losses:
    """Means over all triplets of P_j, P_k and N_l, each given as [..., count, length].

    The partners P_k are the next frame's positives offline, and the same frame's online.
    """
    groups = positives, partners, negatives
    counts = [group.shape[-2] for group in groups]
    embedded = embed(weights, torch.cat(groups, -2))
    here, there, off = embedded.split(counts, -2)
    good, _, bad = classify(weights, embedded).split(counts, -2)
    return Losses(
        squared_distances(here, there).mean(),  # Eq. 3
        (-beta * squared_distances(here, off)).exp().mean(),  # Eq. 4
        F.softplus(-good).mean() + F.softplus(bad).mean(),  # Eq. 5
    )
