"""Finding a video's project and a project's video."""

import hashlib
import os
import shutil
from contextlib import closing
from pathlib import Path

from boxtrail.document.project import Project
from boxtrail.document.store import Store, VideoLink
from boxtrail.errors import ProjectError
from boxtrail.files import data_folder, replacing

SUFFIX = ".boxtrail"


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def scratch_project(fingerprint: str, frames: int) -> Project:
    """An empty project that has no file until `save_copy` gives it one."""
    return Project(Store.in_memory(VideoLink("", fingerprint, frames)))


def save_copy(project: Project, path: Path, video: Path) -> None:
    if (log := _log_of(path)).exists():
        if not path.exists():
            raise ProjectError(
                f"{log} holds the last edits of a project that has been moved. "
                "Put it beside that project, or delete it."
            )
        Store.open(path).close()  # Refuses a project in use, and folds in a crashed one's log.
    try:
        link = Path(os.path.relpath(video, path.absolute().parent))
    except ValueError:  # On another Windows drive.
        link = video
    with replacing(path) as draft:
        draft.touch()
        project.store.copy_to(draft, link.as_posix())


def video_of(path: Path) -> Path:
    """The video that a project file names or, if the two were renamed, the one it is named for."""
    with closing(Store.open(path)) as store:
        linked = Path(os.path.abspath(path.parent / store.link().path))
    for video in (linked, path.with_suffix("")):
        if video.exists():
            return video
    raise ProjectError(f"The video of {path.name} is missing. Put it back at {linked}.")


def project_path(video: Path, fingerprint: str, frames: int) -> Path:
    """The video's project file, made if it has none: beside it, or else in the data folder."""
    beside = video.with_name(video.name + SUFFIX)
    key = hashlib.sha256(os.fsencode(video.resolve())).hexdigest()[:16]
    aside = data_folder() / "projects" / key / beside.name
    writable = all(os.access(p, os.W_OK) for p in (video.parent, beside) if p.exists())
    if aside.exists() and not (writable and beside.exists() and _is_newer(beside, aside)):
        return aside
    path = beside if writable else aside
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        if beside.exists():
            for source, target in ((_log_of(beside), _log_of(aside)), (beside, aside)):
                if source.exists():
                    with replacing(target) as draft:
                        shutil.copyfile(source, draft)
        else:
            with closing(scratch_project(fingerprint, frames)) as project:
                save_copy(project, path, video)
    return path


def open_project(path: Path, fingerprint: str) -> Project:
    store = Store.open(path)
    try:
        if store.link().fingerprint != fingerprint:
            raise ProjectError(
                f"{path} was made for a different video of this name, so its boxes would not fit. "
                "Put that video back, or move the project away to start anew."
            )
        store.upgrade()
        return Project(store, path)
    except BaseException:
        store.close()
        raise


def read_copy(path: Path) -> Project:
    """The project in memory. Its file keeps its format and its content."""
    with closing(Store.open(path)) as store:
        copy = store.copy_in_memory()
    copy.upgrade()
    return Project(copy)


def _log_of(path: Path) -> Path:
    """Where SQLite keeps the latest edits until the project is closed."""
    return path.with_name(f"{path.name}-wal")


def _is_newer(file: Path, other: Path) -> bool:
    return file.stat().st_mtime > other.stat().st_mtime
