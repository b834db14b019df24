"""The trackers by name. torch is imported only when one is made."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from boxtrail.errors import BoxtrailError, WeightsError
from boxtrail.tracking import presets
from boxtrail.tracking.fallback import Fallback
from boxtrail.tracking.interface import Tracker
from boxtrail.tracking.settings import (
    Ablation,
    CdCnnSettings,
    Settings,
)
from boxtrail.tracking.trained import About, read_about
from boxtrail.tracking.variants import Variant, describe
from boxtrail.tracking.weights import RESNET, find_weights, has_only_resnet
from boxtrail.video.base import Progress, no_progress
from boxtrail_resources import HEADS

if TYPE_CHECKING:
    from boxtrail.tracking.backbone import Backbone

# By default torch's threads spin so long for each other that two busy programs beside Boxtrail
# cut its speed thirtyfold. OpenMP reads this when torch is first imported.
os.environ.setdefault("GOMP_SPINCOUNT", "2000")

MAX_SEED = 2**63 - 1
Place = str | os.PathLike[str]


class Kind(NamedTuple):
    title: str
    presets: dict[str, Settings]


TRACKERS = {
    "branchout": Kind("BranchOut", presets.BRANCHOUT),
    "cdcnn": Kind("CD-CNN", presets.CDCNN),
}


@dataclass(frozen=True)
class Choice:
    """Everything that a user chooses about a tracker."""

    name: str = "branchout"
    preset: str = "fast"
    device: str = "auto"
    seed: int = 0
    weights: Path | None = None
    """The backbone's file or folder."""
    heads: Path | None = None
    """A file from `boxtrail train`."""
    variant: Variant = field(default_factory=Variant)
    recorded: Settings | None = None
    """A past run's settings, in place of the preset's and the variant's."""

    def __post_init__(self) -> None:
        for name in ("name", "preset", "device"):
            object.__setattr__(self, name, getattr(self, name).strip().lower())
        object.__setattr__(self, "name", self.name.replace("-", ""))  # As the paper spells it.
        if self.name not in TRACKERS:
            raise BoxtrailError(f"There is no tracker '{self.name}'. Use {', '.join(TRACKERS)}.")
        if self.preset not in (known := TRACKERS[self.name].presets):
            title = TRACKERS[self.name].title
            raise BoxtrailError(f"{title} has no preset '{self.preset}'. Use {', '.join(known)}.")
        if not 0 <= self.seed <= MAX_SEED:
            raise BoxtrailError(f"A seed is a whole number from 0 to {MAX_SEED}.")
        self.variant.applied(known[self.preset])

    @cached_property
    def tuning(self) -> str:
        """The preset in effect. With ResNet-18, heads for it or an ablation, `fast` is `resnet`."""
        if self.preset != "fast" or self.recorded:
            return self.preset
        about = self.heads and read_about(self.heads)
        settings = self.variant.applied(TRACKERS[self.name].presets[self.preset])
        ablated = getattr(settings, "ablation", Ablation.NONE) is not Ablation.NONE
        resnet = about.backbone == RESNET if about else ablated or has_only_resnet(self.weights)
        return "resnet" if resnet else self.preset

    @property
    def settings(self) -> Settings:
        return self.recorded or self.variant.applied(TRACKERS[self.name].presets[self.tuning])

    @property
    def title(self) -> str:
        notes = [self.tuning] * (self.tuning != Choice.preset) + describe(self.settings)
        notes += [self.heads.name] if self.heads else []
        return TRACKERS[self.name].title + (f" ({', '.join(notes)})" if notes else "")

    def using(self, places: Iterable[Place]) -> Self:
        """With these weights: a backbone, trained heads, or one of each."""
        found: dict[str, Any] = {}
        for path in map(Path, places):
            role = "heads" if read_about(path) else "weights"
            if found.setdefault(role, path) != path:
                raise WeightsError(
                    f"{found[role]} and {path} are weights of one kind. Give one backbone and "
                    "one file of trained heads at most."
                )
        return replace(self, **found)

    def checked(self) -> Self:
        """Refuses what can be told to be wrong without loading anything."""
        if self.weights:
            find_weights(self.weights, no_progress)
        self._trained()
        return self

    def backbone_file(self, progress: Progress = no_progress) -> Path:
        """`progress` hears of the weights' download, where there is one."""
        return find_weights(self.weights, progress, self.settings.backbone)

    def backbone(self) -> "Backbone":
        from boxtrail.tracking.assembly import shared_backbone

        file = self.backbone_file()
        backbone = shared_backbone(file, file.stat().st_mtime_ns, self.device)
        if not (backbone.strides or self.settings.features.crop):
            raise WeightsError(f"{file.name} holds {backbone.name}, which needs the paper preset.")
        return backbone

    def load(self, progress: Progress = no_progress) -> Tracker:
        """A new tracker."""
        trained = self._trained()  # Its refusal comes before any download.
        self.backbone_file(progress)

        def made(choice: Choice) -> Tracker:
            from boxtrail.tracking.assembly import assemble

            return assemble(choice.backbone(), self.settings, self.seed, trained)

        if self.is_on_cpu():
            return made(self)
        return Fallback(partial(made, self), partial(made, replace(self, device="cpu")))

    def is_on_cpu(self) -> bool:
        from boxtrail.tracking.device import choose_device

        return choose_device(self.device).type == "cpu"

    def _trained(self) -> tuple[Path, About] | None:
        """The heads to start from, if any, once they are known to be for this choice."""
        settings, file, ablation = self.settings, self.heads, None
        if isinstance(settings, CdCnnSettings):
            # Random heads keep the trained projection, so that nothing else differs.
            untrained = settings.ablation is Ablation.RANDOM_HEADS
            ablation = Ablation.NONE if untrained else settings.ablation
            file = file or HEADS / f"{self.name}-{self.tuning}-{ablation}.safetensors"
        if file is None:
            return None
        if not (about := read_about(file)):
            raise WeightsError(
                f"{file} is missing or damaged. Choose the heads again."
                if self.heads
                else f"No heads ship for {self.title}. Make them with `boxtrail train`."
            )
        for what, theirs, ours in (
            ("tracker", about.tracker, self.name),
            ("preset", about.preset, self.tuning),
            ("ablation", about.training.get("ablation"), ablation),
        ):
            if theirs != ours:
                raise WeightsError(
                    f"{file.name} was trained for the {what} '{theirs}', not '{ours}'. "
                    f"Choose that {what}, or other weights."
                )
        return file, about


def create_tracker(
    name: str = "branchout",
    *,
    preset: str = "fast",
    device: str = "auto",
    seed: int = 0,
    weights: Place | Iterable[Place] | None = None,
    update: str | None = None,
    branches: tuple[int, int] | None = None,
    selection: float | None = None,
    ablation: str | None = None,
    progress: Progress = no_progress,
) -> Tracker:
    """A tracker that is ready for `init`. `weights` is a backbone, trained heads, or both."""
    places = [weights] if isinstance(weights, str | os.PathLike) else weights or []
    variant = Variant(update, branches, selection, ablation)
    return Choice(name, preset, device, seed, variant=variant).using(places).load(progress)
