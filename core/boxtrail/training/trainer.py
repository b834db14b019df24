"""A training run, from labelled clips to a file of heads."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from boxtrail.clips import Clip
from boxtrail.errors import BoxtrailError
from boxtrail.tracking.backbone import Backbone
from boxtrail.tracking.examples import new_features
from boxtrail.tracking.heads import save_heads
from boxtrail.tracking.registry import Choice
from boxtrail.tracking.sampling import Sampler
from boxtrail.tracking.settings import Ablation, BranchOutSettings, CdCnnSettings
from boxtrail.tracking.trained import About
from boxtrail.training.bank import Bank, fill_bank, fit_projections, split
from boxtrail.training.loop import Check, Checkpoint, Loop
from boxtrail.training.multidomain import MultiDomain
from boxtrail.training.objectives import ContinuityDiscrimination, Objective
from boxtrail.training.recipes import Recipe
from boxtrail.training.views import Viewer
from boxtrail.video.base import Progress

VALIDATION_PAIRS = 0.1
WIDE_CHANNELS = 128
"""BranchOut's shared layer picks its channels from among this many principal components."""


class Trainer:
    """Call `prepare`, go through `run`, then `save`."""

    def __init__(
        self,
        choice: Choice,
        backbone: Backbone,
        recipe: Recipe,
        clips: Sequence[Clip],
        checkpoint: Path,
    ) -> None:
        self._choice, self._backbone, self._recipe = choice, backbone, recipe
        self._settings = settings = choice.settings
        self._ablation = settings.ablation if isinstance(settings, CdCnnSettings) else None
        if self._ablation is Ablation.RANDOM_HEADS:
            raise BoxtrailError("Random heads need no training. Choose another ablation, or none.")
        if not recipe.paired:  # A domain needs several frames to teach anything.
            clips = clips[:: math.ceil(len(clips) * recipe.batch / recipe.pairs)]
        self.training, self.validation = split(clips, recipe.validation, choice.seed)
        digest = hashlib.sha256(repr((settings, recipe, choice.seed, backbone.digest)).encode())
        for clip in clips:
            digest.update(repr((clip.name, clip.truth)).encode())
        self._checkpoint = Checkpoint(checkpoint, digest.hexdigest())
        self._sampler = Sampler(backbone.device, choice.seed, settings)
        looks = settings.features
        wide = looks if self._ablation else replace(looks, channels=WIDE_CHANNELS)
        self._features = new_features(backbone, wide)

    def prepare(self, progress: Progress) -> None:
        """Cut the samples. A resumed run cuts the same ones again."""
        seed, recipe, side = self._choice.seed, self._recipe, self._settings.features.target_side
        pairs = max(round(recipe.pairs * VALIDATION_PAIRS), 8)
        held = replace(recipe, pairs=pairs, generated=0, varied=False)
        fit_projections(self._features, self.training, Viewer(side, held, seed))
        total = recipe.pairs + held.pairs * bool(self.validation)

        def fill(clips: Sequence[Clip], recipe: Recipe, done: int) -> Bank:
            def report(share: float) -> None:
                progress((done + share * recipe.pairs) / total)

            parts = clips, self._features, self._settings, recipe, self._sampler, seed, report
            return fill_bank(*parts)

        bank = fill(self.training, recipe, 0)
        self._held_out = fill(self.validation, held, recipe.pairs) if self.validation else None
        self._sampler.reseed(seed)
        self._objective: Objective
        if isinstance(settings := self._settings, CdCnnSettings):
            self._objective = ContinuityDiscrimination(
                bank, self._features, settings, recipe, self._sampler
            )
        else:
            assert isinstance(settings, BranchOutSettings)
            self._objective = MultiDomain(bank, self._features, settings, recipe, self._sampler)
        self.loop = Loop(self._objective, recipe, self._checkpoint)

    def run(self) -> Iterator[Check | None]:
        held_out = (
            partial(self._objective.validation_loss, bank) if (bank := self._held_out) else None
        )
        return self.loop.run(held_out, self._sampler, self._choice.seed)

    def save(self, output: Path) -> None:
        """Writes the heads that validated best, and removes the checkpoint."""
        choice, backbone, settings = self._choice, self._backbone, asdict(self._settings)
        shape = {name: value for name, value in settings.items() if name in ("features", "widths")}
        training = {
            "ablation": self._ablation,
            "seed": choice.seed,
            "recipe": asdict(self._recipe),
            "clips": [clip.name for clip in self.training],
            "validation_clips": [clip.name for clip in self.validation],
            "best": self.loop.best._asdict(),
        }
        about = About(choice.name, choice.tuning, shape, backbone.name, backbone.digest, training)
        save_heads(output, about, *self._objective.kept())
        self._checkpoint.file.unlink(missing_ok=True)
