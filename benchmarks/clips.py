"""The labelled clips. Without them a benchmark skips."""

import sys
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from boxtrail import BoxtrailError
from boxtrail.clips import Clip, find_clips
from boxtrail.geometry import Box, Size
from boxtrail.video.writing import write_video


def read_set(folder: Path) -> list[Clip]:
    try:
        return find_clips([folder])
    except BoxtrailError as error:
        sys.exit(f"Skipped: {error}")


def read_clip(folder: Path) -> Clip:
    return read_set(folder)[0]


def stretch(folder: Path, path: Path, height: int | None, frames: int | None) -> Box:
    """Write the clip at another size, played to and fro to any length; returns its first box."""
    clip = read_clip(folder)
    with clip.open() as video:
        scale = height / video.size.height if height else 1
        size = Size(*(round(side * scale / 2) * 2 for side in video.size))
        pictures = list(video)
    loop = islice(cycle(pictures + pictures[-2:0:-1]), frames or len(pictures))
    write_video(path, (np.asarray(cv2.resize(picture, size), np.uint8) for picture in loop), size)
    return clip.truth[0].scaled(scale, scale)
