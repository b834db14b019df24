"""The labelled clips: a folder each, with video.mp4 and groundtruth.txt."""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

from boxtrail.geometry import Box


class Clip(NamedTuple):
    name: str
    video: Path
    truth: list[Box]


def read_clip(folder: Path) -> Clip:
    if not (folder / "groundtruth.txt").is_file():
        sys.exit(f"Skipped: there is no labelled clip in {folder}.")
    rows = np.loadtxt(folder / "groundtruth.txt", delimiter=",", ndmin=2) - (1, 1, 0, 0)
    return Clip(folder.name, folder / "video.mp4", [Box(*row) for row in rows.tolist()])


def read_set(folder: Path) -> list[Clip]:
    files = sorted(folder.glob("*/groundtruth.txt"))
    if not files:
        sys.exit(f"Skipped: there are no labelled clips in {folder}.")
    return [read_clip(file.parent) for file in files]
