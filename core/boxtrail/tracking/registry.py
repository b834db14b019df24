"""The trackers by name. torch is imported only when one is made."""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from boxtrail.errors import BoxtrailError
from boxtrail.tracking.interface import Tracker
from boxtrail.tracking.settings import BranchOutSettings
from boxtrail.tracking.weights import find_weights
from boxtrail.video.base import Progress, no_progress

if TYPE_CHECKING:
    from boxtrail.tracking.backbone import Backbone

MAX_SEED = 2**63 - 1


class Kind(NamedTuple):
    title: str
    presets: dict[str, BranchOutSettings]


TRACKERS = {"branchout": Kind("BranchOut", {"fast": BranchOutSettings()})}


@dataclass(frozen=True)
class Choice:
    """Everything that a user chooses about a tracker."""

    name: str = "branchout"
    preset: str = "fast"
    device: str = "auto"
    seed: int = 0
    weights: Path | None = None

    def __post_init__(self) -> None:
        if self.name not in TRACKERS:
            raise BoxtrailError(f"There is no tracker '{self.name}'. Use {', '.join(TRACKERS)}.")
        if self.preset not in (presets := TRACKERS[self.name].presets):
            raise BoxtrailError(f"There is no preset '{self.preset}'. Use {', '.join(presets)}.")
        if not 0 <= self.seed <= MAX_SEED:
            raise BoxtrailError(f"A seed is a whole number from 0 to {MAX_SEED}.")

    @property
    def settings(self) -> BranchOutSettings:
        return TRACKERS[self.name].presets[self.preset]

    def load(self, progress: Progress = no_progress) -> Tracker:
        """A new tracker. `progress` hears of the weights' download, where there is one."""
        backbone = _backbone(find_weights(self.weights, progress), self.device)
        from boxtrail.tracking.branchout import BranchOut

        return BranchOut(backbone, self.settings, self.seed)


def create_tracker(
    name: str = "branchout",
    *,
    preset: str = "fast",
    device: str = "auto",
    seed: int = 0,
    weights: str | os.PathLike[str] | None = None,
    progress: Progress = no_progress,
) -> Tracker:
    """A tracker that is ready for `init`. `weights` is a folder that holds the backbone's."""
    folder = None if weights is None else Path(weights)
    return Choice(name.lower(), preset.lower(), device.lower(), seed, folder).load(progress)


@lru_cache(maxsize=2)
def _backbone(file: Path, device_name: str) -> "Backbone":
    # By default torch's threads spin so long for each other that two busy programs beside
    # Boxtrail cut its speed thirtyfold. OpenMP reads this when torch is first imported.
    os.environ.setdefault("GOMP_SPINCOUNT", "2000")
    from boxtrail.tracking.backbone import Backbone
    from boxtrail.tracking.device import choose_device, choose_precision

    device = choose_device(device_name)
    return Backbone(file, device, choose_precision(device))
