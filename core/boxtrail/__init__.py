"""Boxtrail: label objects in video. Importing this loads neither torch nor a decoder."""

from importlib import import_module
from typing import TYPE_CHECKING

from boxtrail.errors import BoxtrailError
from boxtrail.geometry import Box

if TYPE_CHECKING:
    from boxtrail.assist.unattended import fill_gaps
    from boxtrail.tracking.interface import Example, Result, Tracker
    from boxtrail.tracking.registry import create_tracker
    from boxtrail.video import Video, open_video

__all__ = [
    "Box",
    "BoxtrailError",
    "Example",
    "Result",
    "Tracker",
    "Video",
    "create_tracker",
    "fill_gaps",
    "open_video",
]

_HOMES = {
    "Example": "tracking.interface",
    "Result": "tracking.interface",
    "Tracker": "tracking.interface",
    "create_tracker": "tracking.registry",
    "fill_gaps": "assist.unattended",
    "Video": "video",
    "open_video": "video",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'boxtrail' has no attribute '{name}'")
    return getattr(import_module(f"boxtrail.{_HOMES[name]}"), name)
