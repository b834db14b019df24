"""Files that ship with Boxtrail."""

from pathlib import Path

ICON = Path(__file__).with_name("icon.svg")
HEADS = ICON.with_name("heads")
REFINER_WEIGHTS = HEADS / "refiner.safetensors"
BACKBONES = ICON.with_name("backbones")
"""Only a bundle has this folder."""
DOUBT = Path(__file__).with_name("doubt.json")
