"""CD-CNN (Li, Ma, Chang, Shan and Chen, ICIP 2018): the lines of Algorithm 1 that are its own."""

from collections.abc import Sequence

import torch
from torch import Tensor

from boxtrail.tracking import centroid
from boxtrail.tracking.descent import descend
from boxtrail.tracking.features import Encoded
from boxtrail.tracking.online import OnlineTracker
from boxtrail.tracking.sampling import overlap
from boxtrail.tracking.search import Found
from boxtrail.tracking.settings import Ablation, CdCnnSettings

BOUND_SAMPLES = 16
"""m in Theorem 1."""


class CdCnn(OnlineTracker[CdCnnSettings]):
    name = "cdcnn"
    measures = ("spread", "continuity", "bound")

    def _new_model(self) -> None:
        settings = self._settings
        if self._heads and settings.ablation is not Ablation.RANDOM_HEADS:
            self.layers = [self._heads.tensors[name].clone() for name in centroid.NAMES]
        else:
            self.layers = centroid.random_weights(self._features.length, settings, self._sampler)

    def _logits(self, features: Tensor) -> Tensor:
        return centroid.classify(self.layers, centroid.embed(self.layers, features))

    def _stand_on(self, encoded: Encoded, box: Tensor) -> None:
        """Keeps the features of the box and of positives around it, for the next frame."""
        boxes = torch.cat([box[None], self._sampler.positives(box, BOUND_SAMPLES)])
        self._last = self._features.pool(encoded, boxes)

    def _assess(self, encoded: Encoded, found: Found) -> tuple[Tensor, Tensor]:
        """The score is that of the mean box itself (line 9), not of the five that made it."""
        before = self._last
        self._stand_on(encoded, found.box)
        embedded = centroid.embed(self.layers, torch.cat([self._last[:1], before]))
        distances = (embedded[1:] - embedded[0]).norm(dim=1)
        spread = 1 - overlap(found.top.boxes, found.box).mean()
        measures = torch.stack([spread, distances[0], distances[1:].mean()])  # Eq. 2, Theorem 1
        return centroid.classify(self.layers, embedded[0]), measures

    def _adapt(self, score: float, branch_scores: Sequence[float]) -> tuple[bool, ...]:
        """Lines 9 to 12."""
        settings = self._settings
        due = self._since_update % settings.interval == 0 and score > settings.update_score
        if due:
            self._train_all()
        return (due,)

    def _train_all(self) -> None:
        settings, (first, other) = self._settings, self._settings.rates
        rates = [first] + [other] * (len(self.layers) - 1)
        velocities = [torch.zeros_like(weight) for weight in self.layers]
        for _ in range(settings.minings):
            for batch in self._experience.batches(self._logits):
                descend(
                    self.layers,
                    velocities,
                    self._slopes(*batch),
                    rates,
                    settings.momentum,
                )

    @torch.inference_mode(False)
    @torch.enable_grad()
    def _slopes(self, positives: Tensor, negatives: Tensor) -> Sequence[Tensor]:
        """Of Eq. 7, with the continuity term between the positives themselves."""
        settings = self._settings
        if settings.dropout:
            positives, negatives = (
                self._sampler.thinned(x, settings.dropout) for x in (positives, negatives)
            )
        weights = [weight.clone().requires_grad_() for weight in self.layers]
        losses = centroid.losses(weights, positives, positives, negatives, settings.beta)
        slopes = torch.autograd.grad(losses.total(settings), weights)
        if settings.max_gradient is None:
            return slopes
        length = torch.stack([slope.norm() for slope in slopes]).norm()
        factor = (settings.max_gradient / length).clamp(max=1)
        return [slope.mul_(factor) for slope in slopes]
