"""Adam with validation, and checkpoints that a run resumes from as if it had never stopped."""

import math
import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from torch.optim.adam import adam

from boxtrail.errors import BoxtrailError
from boxtrail.files import replacing
from boxtrail.tracking.sampling import Sampler
from boxtrail.training.recipes import Recipe

CHECKS, MAX_INTERVAL = 20, 1000
WARM_UP = 0.06
Validation = Callable[[], float]


class Loss(ABC):
    parameters: dict[str, torch.Tensor]

    @abstractmethod
    def loss(self, step: int) -> torch.Tensor:
        """On a random batch."""


class Check(NamedTuple):
    step: int
    loss: float  # the mean since the last check
    validation: float | None


class Checkpoint:
    def __init__(self, file: Path, key: str) -> None:
        """`key` stands for the clips and settings; another run's checkpoint is refused."""
        self.file, self._key, self.state = file, key, None
        if file.exists():
            try:
                self.state = torch.load(file, "cpu", weights_only=True)
                fits = self.state["key"] == key
            except (OSError, EOFError, RuntimeError, LookupError, pickle.UnpicklingError):
                fits = False
            if not fits:
                raise BoxtrailError(
                    f"{file} is damaged, or is from other clips or settings. "
                    "Give the same as then, or delete it to start afresh."
                )

    def save(self, **state: object) -> None:
        with replacing(self.file) as draft, draft.open("wb") as file:
            torch.save({"key": self._key, **state}, file)


class Loop:
    def __init__(self, objective: Loss, recipe: Recipe, checkpoint: Checkpoint) -> None:
        self._objective, self._recipe, self._checkpoint = objective, recipe, checkpoint
        self._learned = [weight for weight in objective.parameters.values() if weight.requires_grad]
        self._moments = [[torch.zeros_like(weight) for weight in self._learned] for _ in range(2)]
        self._moments.append([weight.new_zeros(()) for weight in self._learned])  # Their steps.
        self.step, self.best = 0, Check(0, math.inf, None)
        self._best_weights = objective.parameters
        if state := checkpoint.state:
            self._moments = [[m.to(self._learned[0]) for m in part] for part in state["moments"]]
            self._restore(state["weights"])
            self.step, self.best = state["step"], Check(*state["best"])
            self._best_weights = state["best_weights"]

    def run(
        self, validation: Validation | None, sampler: Sampler, seed: int
    ) -> Iterator[Check | None]:
        """Yields after each step. The objective ends with the weights that validated best."""
        steps, losses = self._recipe.steps, []
        interval = min(math.ceil(steps / CHECKS), MAX_INTERVAL)
        while self.step < steps:
            sampler.reseed(hash((seed, self.step)))
            loss = self._objective.loss(self.step)
            self._descend(loss)
            losses.append(loss.detach())
            self.step += 1
            if self.step % interval and self.step < steps:
                yield None
            else:
                yield self._check(torch.stack(losses).mean().item(), validation)
                losses.clear()
        self._restore(self._best_weights)

    @torch.no_grad()
    def _descend(self, loss: torch.Tensor) -> None:
        """torch.optim.Adam would import torch's compiler, which the bundle does without."""
        slopes = torch.autograd.grad(loss, self._learned, allow_unused=True)
        rows = zip(self._learned, slopes, *self._moments, strict=True)
        used = ((weight, s.contiguous(), *rest) for weight, s, *rest in rows if s is not None)
        weights, given, means, squares, steps = map(list, zip(*used, strict=True))
        recipe, done = self._recipe, (self.step + 1) / self._recipe.steps
        annealed = min(done / WARM_UP, (1 + math.cos(math.pi * done)) / 2)
        adam(
            *(weights, given, means, squares, [], steps),
            fused=True,
            lr=recipe.rate * (annealed if recipe.annealed else 1),
            weight_decay=recipe.decay,
            decoupled_weight_decay=True,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            amsgrad=False,
            maximize=False,
        )

    @torch.no_grad()
    def _check(self, loss: float, validation: Validation | None) -> Check:
        if not math.isfinite(loss):
            raise BoxtrailError(f"Training diverged by step {self.step}. Try another seed.")
        weights = {name: w.detach().clone() for name, w in self._objective.parameters.items()}
        held_out = validation() if validation else None
        check = Check(self.step, loss, held_out)
        if held_out is None or self.best.validation is None or held_out < self.best.validation:
            self.best, self._best_weights = check, weights
        self._checkpoint.save(
            step=self.step,
            weights=weights,
            moments=self._moments,
            best=tuple(self.best),
            best_weights=self._best_weights,
        )
        return check

    @torch.no_grad()
    def _restore(self, weights: dict[str, torch.Tensor]) -> None:
        for name, weight in self._objective.parameters.items():
            weight.copy_(weights[name])
