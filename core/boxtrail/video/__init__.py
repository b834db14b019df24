"""Frame-exact reading of video files and image folders."""

import os
from pathlib import Path

from boxtrail.errors import VideoError
from boxtrail.video.base import Progress, Video, no_progress
from boxtrail.video.pixels import Picture, Pixels

__all__ = ["Picture", "Pixels", "Video", "open_video"]


def open_video(path: str | os.PathLike[str], progress: Progress = no_progress) -> Video:
    """Open a video file or a folder of images. `progress` hears how indexing goes."""
    # Imported here so that the window is up before the decoders load.
    from boxtrail.video.file import VideoFile
    from boxtrail.video.folder import ImageFolder

    place = Path(os.path.abspath(path))
    try:
        return ImageFolder(place) if place.is_dir() else VideoFile(place, progress)
    except OSError as error:
        raise VideoError(f"Cannot open {place}: {error.strerror}. Check the path.") from error
