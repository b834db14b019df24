"""Files that ship with Boxtrail."""

from pathlib import Path

ICON = Path(__file__).with_name("icon.svg")
HEADS = ICON.with_name("heads")
DOUBT = Path(__file__).with_name("doubt.json")
