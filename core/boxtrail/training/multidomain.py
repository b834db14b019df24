"""BranchOut's multi-domain pretraining, after MDNet: each object has a last layer of its own.

Only the shared layer is kept. That is the channel projection, as the backbone stays frozen.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from boxtrail.tracking.features import Features, Projection
from boxtrail.tracking.sampling import Sampler
from boxtrail.tracking.settings import BranchOutSettings
from boxtrail.training.bank import Bank
from boxtrail.training.objectives import Kept, Objective
from boxtrail.training.recipes import Recipe

MIN_HIDDEN = 64
"""Narrower branches do for one object, but not for all the domains."""
BRANCHES = 5
PROBE_FRAMES, PROBE_RIDGE = 4, 0.3


class MultiDomain(Objective):
    def __init__(
        self,
        bank: Bank,
        features: Features,
        settings: BranchOutSettings,
        recipe: Recipe,
        sampler: Sampler,
    ) -> None:
        self._bank, self._features, self._settings = bank, features, settings
        self._recipe, self._sampler, self._domains = recipe, sampler, _domains(bank)
        hidden, length, self.parameters = max(settings.ensemble.hidden, MIN_HIDDEN), 0, {}
        for level, (projection, points) in enumerate(
            zip(features.projections, features.points, strict=True)
        ):
            # It starts by keeping the largest principal components, which come last.
            keep = 0 if settings.features.crop else settings.features.channels
            same = torch.eye(len(projection.offset), device=sampler.device)
            self.parameters[f"shared{level}"] = same[:, -keep:].clone()
            length += points * self.parameters[f"shared{level}"].shape[1]
        for branch in range(BRANCHES):
            self.parameters[f"hidden{branch}"] = sampler.normal(hidden, length) / length**0.5
        for domain in range(len(self._domains)):
            self.parameters[f"last{domain}"] = sampler.normal(BRANCHES, hidden + 1) * 0.01
        for weight in self.parameters.values():
            weight.requires_grad_()

    def loss(self, step: int) -> Tensor:
        """One domain, and a Bernoulli subset of the branches."""
        sampler, dropout = self._sampler, self._settings.ensemble.dropout
        domain = step % len(self._domains)
        x, labels = self._samples(
            self._bank, sampler.choose(self._domains[domain], self._recipe.batch)
        )
        x = x * (x.shape[1] ** 0.5 / x.norm(dim=1).mean().detach())  # Unit variance suits Adam.
        draws = sampler.uniform(BRANCHES)
        selected = (draws < self._settings.selection) | (draws == draws.min())
        losses = []
        for branch in selected.nonzero().flatten().tolist():
            hidden = F.linear(x, self.parameters[f"hidden{branch}"]).relu()
            hidden = sampler.thinned(hidden, dropout)
            last = self.parameters[f"last{domain}"][branch]
            losses.append(F.binary_cross_entropy_with_logits(hidden @ last[1:] + last[0], labels))
        return torch.stack(losses).mean()

    def validation_loss(self, bank: Bank) -> float:
        """The squared error on an unseen object's later frames of a ridge fit on its first few."""
        errors = []
        for rows in _domains(bank):
            early = min(PROBE_FRAMES, len(rows) // 2 or 1)
            (x, labels), (later, answers) = (
                self._samples(bank, part) for part in (rows[:early], rows[early % len(rows) :])
            )
            x, later = x - x.mean(0), later - x.mean(0)
            gram = (x @ x.T).cpu()
            gram.diagonal().add_(PROBE_RIDGE * gram.diagonal().mean() + 1e-9)
            dual = torch.linalg.solve(gram, (labels - labels.mean()).cpu()).to(x.device)
            errors.append((later @ (x.T @ dual) + labels.mean() - answers).square().mean())
        return torch.stack(errors).mean().item()

    def kept(self) -> Kept:
        """Scaled to give features the length that the online rates are for."""
        rows = torch.linspace(0, len(self._bank.objects) - 1, 256, device=self._sampler.device)
        x, _ = self._samples(self._bank, rows.long())
        before = self._bank.negatives[rows.long()].float().norm(dim=-1).mean()
        gain = before / x.norm(dim=1).mean()
        shared = (self.parameters[f"shared{n}"] * gain for n in range(len(self._features.points)))
        levels = zip(self._features.projections, shared, strict=True)
        return [Projection(p.matrix @ layer, p.offset @ layer) for p, layer in levels], {}

    def _samples(self, bank: Bank, rows: Tensor) -> tuple[Tensor, Tensor]:
        """These frames' features after the shared layer, and their labels."""
        positives, negatives = (
            bank.positives[rows].flatten(0, 2),
            bank.negatives[rows].flatten(0, 1),
        )
        x, points = torch.cat([positives, negatives]).float(), self._features.points
        layers = [self.parameters[f"shared{level}"] for level in range(len(points))]
        levels = x.split([n * len(layer) for n, layer in zip(points, layers, strict=True)], 1)
        mixed = [
            (level.unflatten(1, (-1, len(layer))) @ layer).flatten(1)
            for level, layer in zip(levels, layers, strict=True)
        ]
        return torch.cat(mixed, 1), (torch.arange(len(x), device=x.device) < len(positives)).float()


def _domains(bank: Bank) -> list[Tensor]:
    """Each object's rows."""
    objects, order = bank.objects.sort(stable=True)
    return list(order.split(objects.unique_consecutive(return_counts=True)[1].tolist()))
