"""Opening a video with its project, off the GUI thread."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from boxtrail.document.locate import is_project, open_project, project_path, video_of
from boxtrail.document.project import Project
from boxtrail.errors import ProjectError
from boxtrail.files import data_folder
from boxtrail.video import Picture, Video, open_video


class Opened(NamedTuple):
    path: Path  # as it was asked for
    video: Video
    project: Project
    frame: int
    picture: Picture


def demo_path() -> Path:
    return data_folder() / "Demo.mp4"


def open_work(path: Path, frame: int, send: Callable[[float | Opened], None]) -> None:
    """Sends the progress, then the result."""
    try:
        if path == demo_path() and not path.exists():
            from boxtrail.demo import write_demo

            path.parent.mkdir(parents=True, exist_ok=True)
            write_demo(path, send)
        video = open_video(video_of(path) if is_project(path) else path, send)
        frame = min(frame, len(video) - 1)
        fingerprint, picture = video.fingerprint(), video[frame]
        file = path if is_project(path) else project_path(video.path, fingerprint, len(video))
    except OSError as error:
        raise ProjectError(f"Cannot use {error.filename or path}: {error.strerror}.") from error
    send(Opened(path, video, open_project(file, fingerprint), frame, picture))
