"""BranchOut (Han, Sim and Adam, CVPR 2017): the lines of Algorithm 1 that are its own."""

import random
from collections.abc import Sequence

from torch import Tensor

from boxtrail.tracking.ensemble import Ensemble
from boxtrail.tracking.features import Encoded
from boxtrail.tracking.insight import disagreement
from boxtrail.tracking.online import OnlineTracker
from boxtrail.tracking.search import Found
from boxtrail.tracking.settings import BranchOutSettings, Update


def select(
    scores: Sequence[float], settings: BranchOutSettings, dice: random.Random
) -> tuple[bool, ...]:
    """Eq. 1: one Bernoulli draw for each branch decides whether an update trains it."""
    count, chance = len(scores), 1.0 if settings.update is Update.NAIVE else settings.selection
    # Greedy chances rise evenly with the rank of a branch's score, and keep their mean.
    tilt = min(chance, 1 - chance) if settings.update is Update.GREEDY else 0.0
    leads = [sum((score > other) - (score < other) for other in scores) for score in scores]
    return tuple(dice.random() < chance + tilt * lead / count for lead in leads)


class BranchOut(OnlineTracker[BranchOutSettings]):
    name = "branchout"
    measures = ("diversity",)

    def _new_model(self) -> None:
        self._dice = random.Random(self._seed)
        self.ensemble = Ensemble(self._settings.ensemble, self._features.length, self._sampler)

    def _logits(self, features: Tensor) -> Tensor:
        return self.ensemble.logits(features)

    def _assess(self, encoded: Encoded, found: Found) -> tuple[Tensor, Tensor]:
        pairs = max(self.ensemble.branches * (self.ensemble.branches - 1), 1)
        return found.top.logits.mean(0), disagreement(found, self._settings).sum()[None] / pairs

    def _adapt(self, score: float, branch_scores: Sequence[float]) -> tuple[bool, ...]:
        """Lines 17 to 20."""
        settings = self._settings
        failing = score < settings.failure_score
        if self._since_update < (settings.failure_interval if failing else settings.interval):
            return (False,) * len(branch_scores)
        selected = select(branch_scores, settings, self._dice)
        if any(selected):
            self._train(selected)
        return selected

    def _train_all(self) -> None:
        self._train([True] * self.ensemble.branches)

    def _train(self, selected: Sequence[bool]) -> None:
        rounds = (self._experience.batches(self._logits) for _ in range(self._settings.minings))
        self.ensemble.train(rounds, selected, self._sampler)
