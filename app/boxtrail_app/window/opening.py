"""Opening a video with its project, off the GUI thread."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from boxtrail.document import locate
from boxtrail.document.project import Project
from boxtrail.errors import ProjectError, UnlinkedError
from boxtrail.files import data_folder
from boxtrail.video import Picture, Video, open_video
from boxtrail.video.base import IMAGE_SUFFIXES

PREVIEW_AFTER = 0.1
"""Seconds of indexing."""


class Opened(NamedTuple):
    path: Path  # as it was asked for
    video: Video
    project: Project
    frame: int
    picture: Picture


class FirstFrame(NamedTuple):
    picture: Picture


News = float | FirstFrame | Opened | UnlinkedError


def demo_path() -> Path:
    return data_folder() / "Demo.mp4"


def video_at(path: Path) -> Path:
    """An image stands for its folder."""
    return path.parent if path.suffix.lower() in IMAGE_SUFFIXES and path.is_file() else path


def open_work(path: Path, frame: int, recent: list[Path], send: Callable[[News], None]) -> None:
    """Sends the progress, then the result."""
    try:
        if path == demo_path() and not path.exists():
            from boxtrail.demo import write_demo

            path.parent.mkdir(parents=True, exist_ok=True)
            write_demo(path, send)
        if not path.exists() and locate.project_beside(path).exists():
            path = locate.project_beside(path)  # Its video has moved.
        given = locate.is_project(path)
        video = _indexed(locate.video_of(path) if given else path, send)
        frame = min(frame, len(video) - 1)
        fingerprint, picture = video.fingerprint(), video[frame]
        if not given:
            locate.adopt(video.path, fingerprint, recent)
        file = path if given else locate.project_path(video.path, fingerprint, len(video))
        send(Opened(path, video, locate.open_project(file, fingerprint), frame, picture))
    except UnlinkedError as error:
        send(error)
    except OSError as error:
        raise ProjectError(f"Cannot use {error.filename or path}: {error.strerror}.") from error


def relink_work(project: Path, place: Path, send: Callable[[News], None]) -> None:
    try:
        with open_video(video_at(place), send) as video:
            locate.relink(project, video.path, video.fingerprint())
    except UnlinkedError as error:
        send(error)
    else:
        open_work(project, 0, [], send)


def _indexed(path: Path, send: Callable[[News], None]) -> Video:
    from boxtrail.video.file import first_picture

    due: float | None = time.perf_counter() + PREVIEW_AFTER

    def progress(share: float) -> None:
        nonlocal due
        if due and time.perf_counter() > due:
            due = None
            if (picture := first_picture(path)) is not None:
                send(FirstFrame(picture))
        send(share)

    return open_video(path, progress)
