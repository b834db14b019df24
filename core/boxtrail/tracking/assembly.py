"""Putting a tracker together from its files. This is where torch is first needed."""

from functools import lru_cache
from pathlib import Path

from boxtrail.errors import WeightsError
from boxtrail.tracking.backbone import Backbone
from boxtrail.tracking.branchout import BranchOut
from boxtrail.tracking.cdcnn import CdCnn
from boxtrail.tracking.device import choose_device, choose_precision
from boxtrail.tracking.heads import Heads
from boxtrail.tracking.interface import Tracker
from boxtrail.tracking.loading import load_backbone
from boxtrail.tracking.refiner import Refiner
from boxtrail.tracking.settings import BranchOutSettings, CdCnnSettings, Settings, restored
from boxtrail.tracking.trained import DAMAGED, About
from boxtrail_resources import refiner_file


@lru_cache(maxsize=3)
def shared_backbone(file: Path, modified: int, device_name: str) -> Backbone:
    device = choose_device(device_name)
    return load_backbone(file, device, choose_precision(device))


def assemble(
    backbone: Backbone, settings: Settings, seed: int, trained: tuple[Path, About] | None
) -> Tracker:
    heads = None
    if trained:
        file, about = trained
        if about.backbone_digest != backbone.digest:
            other = "other " * (about.backbone == backbone.name)
            raise WeightsError(
                f"{file.name} was trained on {other}{about.backbone} weights, not on this "
                f"{backbone.name}. Use that backbone, or run `boxtrail train` with this one."
            )
        try:
            settings = restored(settings, about.settings)
            heads = Heads.load(file, backbone, settings)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise WeightsError(f"{file.name} {DAMAGED}") from error
    fit = settings.fit
    refiner = Refiner.load(refiner_file(fit.version), backbone) if fit.size_rate else None
    if isinstance(settings, CdCnnSettings):
        return CdCnn(backbone, settings, seed, heads, refiner)
    assert isinstance(settings, BranchOutSettings)
    return BranchOut(backbone, settings, seed, heads, refiner)
