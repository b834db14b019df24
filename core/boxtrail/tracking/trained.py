"""What a file of trained heads says of itself. Reading that needs no torch."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from boxtrail.errors import WeightsError

KEY, VERSION = "boxtrail", 1
DAMAGED = "is damaged. Restore a copy, or train again."


@dataclass(frozen=True)
class About:
    tracker: str
    preset: str
    settings: dict[str, Any]
    """Those that the heads depend on. They outrank the preset's, which can change."""
    backbone: str
    backbone_digest: str
    training: dict[str, Any]
    """For the record: the recipe, the clips and the validation loss."""
    version: int = VERSION


def metadata_of(file: Path) -> dict[str, str]:
    """Nothing for a file that is not safetensors."""
    try:
        with safe_open(file, "numpy") as opened:
            return opened.metadata() or {}
    except (OSError, SafetensorError):
        return {}


def read_about(file: Path) -> About | None:
    """None for any other file, such as a backbone's."""
    if (text := metadata_of(file).get(KEY)) is None:
        return None
    try:
        stored = json.loads(text)
        if stored["version"] > VERSION:
            raise WeightsError(f"{file.name} is from a newer Boxtrail. Upgrade to use it.")
        if (stored["preset"], stored["backbone"]) == ("fast", "ResNet-18"):  # From before 0.4.
            stored["preset"] = "resnet"
        return About(**stored)
    except (ValueError, TypeError, KeyError) as error:
        raise WeightsError(f"{file.name} {DAMAGED}") from error
