"""What offline training minimises for each tracker, and what it keeps."""

from abc import abstractmethod
from collections.abc import Mapping

import torch
from torch import Tensor

from boxtrail.tracking import centroid
from boxtrail.tracking.features import Features, Projection
from boxtrail.tracking.sampling import Sampler
from boxtrail.tracking.settings import Ablation, CdCnnSettings
from boxtrail.training.bank import Bank
from boxtrail.training.loop import Loss
from boxtrail.training.recipes import Recipe

Kept = tuple[list[Projection], Mapping[str, Tensor]]


class Objective(Loss):
    @abstractmethod
    def validation_loss(self, bank: Bank) -> float: ...

    @abstractmethod
    def kept(self) -> Kept:
        """The projections and layers that a tracker starts from."""


class ContinuityDiscrimination(Objective):
    """CD-CNN's Eq. 6."""

    def __init__(
        self,
        bank: Bank,
        features: Features,
        settings: CdCnnSettings,
        recipe: Recipe,
        sampler: Sampler,
    ) -> None:
        self._bank, self._features, self._settings = bank, features, settings
        self._recipe, self._sampler = recipe, sampler
        weights = centroid.random_weights(features.length, settings, sampler)
        self.parameters = dict(zip(centroid.NAMES, weights, strict=True))
        online_only = settings.ablation is Ablation.TARGET_SPECIFIC
        for weight in weights[: centroid.EMBEDDING if online_only else None]:
            weight.requires_grad_()

    def loss(self, step: int) -> Tensor:
        bank, recipe = self._bank, self._recipe
        rows = self._sampler.rows(len(bank.objects), recipe.batch)
        positives, negatives = bank.positives[rows], bank.negatives[rows]
        # All of a pair's samples lose the same features, or Eq. 3 would measure the dropout.
        gains = self._sampler.thinned(torch.ones_like(negatives[:, :1]), recipe.dropout)
        return self._loss(positives * gains[:, None], negatives * gains)

    def validation_loss(self, bank: Bank) -> float:
        return self._loss(bank.positives, bank.negatives).item()

    def kept(self) -> Kept:
        return self._features.projections, self.parameters

    def _loss(self, positives: Tensor, negatives: Tensor) -> Tensor:
        settings, weights = self._settings, list(self.parameters.values())
        now, then = positives.unbind(1)
        partners = now if settings.ablation is Ablation.SAME_FRAME else then
        return centroid.losses(weights, now, partners, negatives, settings.beta).total(settings)
