"""The labelled clips. Without them a benchmark skips."""

import sys
from pathlib import Path

from boxtrail import BoxtrailError
from boxtrail.clips import Clip, find_clips


def read_set(folder: Path) -> list[Clip]:
    try:
        return find_clips([folder])
    except BoxtrailError as error:
        sys.exit(f"Skipped: {error}")


def read_clip(folder: Path) -> Clip:
    return read_set(folder)[0]
