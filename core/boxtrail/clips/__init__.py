"""Labelled clips for training and evaluation, in the layouts that data sets come in."""

from boxtrail.clips.clip import Clip
from boxtrail.clips.finding import find_clips

__all__ = ["Clip", "find_clips"]
