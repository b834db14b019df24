"""BranchOut's branches, stacked so that one matrix product runs them all.

Every branch owns some first-layer units. A two-layer branch has `hidden` of them, with ReLU and
dropout. A one-layer branch has a single unit that goes to its output unchanged.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from boxtrail.tracking.descent import descend
from boxtrail.tracking.sampling import Sampler
from boxtrail.tracking.settings import EnsembleSettings


class Weights(NamedTuple):
    first: Tensor  # [units, features]
    first_bias: Tensor  # [units]
    second: Tensor  # [units]
    second_bias: Tensor  # [branches]


class Wiring(NamedTuple):
    owner: Tensor  # [units, branches], one-hot
    hidden: Tensor  # [units], False for a one-layer branch's unit


def forward(
    weights: Weights, wiring: Wiring, x: Tensor, kept: Tensor | float = 1.0
) -> tuple[Tensor, Tensor, Tensor]:
    """Logits [B, branches], and the units' outputs and slopes [B, units]; `kept` is dropout."""
    sums = (weights.first.to(x.dtype) @ x.T).T + weights.first_bias  # The quicker way round.
    slopes = torch.where(wiring.hidden, (sums > 0) * kept, 1.0)
    units = sums * slopes
    logits = torch.addmm(weights.second_bias, units, wiring.owner * weights.second[:, None])
    return logits, units, slopes


def gradients(
    weights: Weights, wiring: Wiring, x: Tensor, labels: Tensor, kept: Tensor, counts: Tensor
) -> Weights:
    """Of Eq. 2: each branch's cross-entropy, with sample i weighted by counts[i, branch]."""
    logits, units, slopes = forward(weights, wiring, x, kept)
    at_logits = (logits.sigmoid() - labels[:, None]) * counts
    at_owner = at_logits @ wiring.owner.T
    at_sums = at_owner * weights.second * slopes
    at_second = (at_owner * units).sum(0) * wiring.hidden
    return Weights(at_sums.T.to(x.dtype) @ x, at_sums.sum(0), at_second, at_logits.sum(0))


class Ensemble:
    def __init__(self, settings: EnsembleSettings, length: int, sampler: Sampler) -> None:
        self._settings = settings
        self.branches = settings.shallow + settings.deep
        widths = [1] * settings.shallow + [settings.hidden] * settings.deep
        self._owners = [branch for branch, width in enumerate(widths) for _ in range(width)]
        owners = torch.tensor(self._owners, device=sampler.device)
        hidden = owners >= settings.shallow
        self._scoring: Weights | None = None
        self.wiring = Wiring(F.one_hot(owners).float(), hidden)
        alone, first, second = settings.deviations
        self.weights = Weights(
            sampler.normal(len(owners), length) * torch.where(hidden, first, alone)[:, None],
            torch.zeros(len(owners), device=sampler.device),
            torch.where(hidden, sampler.normal(len(owners)) * second, 1.0),
            torch.zeros(self.branches, device=sampler.device),
        )

    def logits(self, x: Tensor) -> Tensor:
        """Features [B, length] to each branch's logit for "this is the object" [B, branches]."""
        # Converting the first layer to the features' precision takes as long as applying it.
        self._scoring = self._scoring or self.weights._replace(first=self.weights.first.to(x.dtype))
        return forward(self._scoring, self.wiring, x)[0]

    def train(
        self,
        rounds: Iterable[Iterable[tuple[Tensor, Tensor]]],
        selected: Sequence[bool],
        sampler: Sampler,
    ) -> None:
        """An SGD step for each batch of positives and negatives, on the selected branches alone.

        `logits` has the new weights after each round, so that the next can be mined with them.
        """
        settings, device = self._settings, sampler.device
        branches = torch.tensor([k for k, chosen in enumerate(selected) if chosen], device=device)
        units = torch.tensor([u for u, k in enumerate(self._owners) if selected[k]], device=device)
        rows = (units, units, units, branches)
        wiring = Wiring(self.wiring.owner[units][:, branches], self.wiring.hidden[units])
        weights = Weights(*(w.index_select(0, i) for w, i in zip(self.weights, rows, strict=True)))
        shallow = sum(selected[: settings.shallow])

        def parts(whole: Weights) -> list[Tensor]:
            first, first_bias, second, second_bias = whole
            return [first[:shallow], first[shallow:], first_bias, second[shallow:], second_bias]

        rates = [settings.shallow_rate, settings.first_rate, settings.bias_rate]
        rates += [settings.other_rate] * 2
        learned = parts(weights)
        velocities = [torch.zeros_like(part) for part in learned]
        for batches in rounds:
            for positives, negatives in batches:
                x = torch.cat([positives, negatives])
                labels = (torch.arange(len(x), device=device) < len(positives)).float()
                kept = sampler.uniform(len(x), len(units)) >= settings.dropout
                # Each branch weighs the batch in its own way, which stands in for its own shuffle.
                counts = sampler.uniform(len(x), len(branches)) * (2 / len(x))
                slopes = gradients(
                    weights, wiring, x, labels, kept / (1 - settings.dropout), counts
                )
                descend(
                    learned, velocities, parts(slopes), rates, settings.momentum, settings.decay
                )
            for whole, part, index in zip(self.weights, weights, rows, strict=True):
                whole.index_copy_(0, index, part)
            self._scoring = None
