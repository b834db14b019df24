"""Files that ship with Boxtrail."""

from pathlib import Path

ICON = Path(__file__).with_name("icon.svg")
HEADS = ICON.with_name("heads")
BACKBONES = ICON.with_name("backbones")
"""Only a bundle has this folder."""
DOUBT = Path(__file__).with_name("doubt.json")


def refiner_file(version: int) -> Path:
    return HEADS / f"refiner-{version:d}.safetensors"
