"""Finding a video's project and a project's video."""

import glob
import hashlib
import os
import shutil
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from boxtrail.document.project import Project
from boxtrail.document.store import Store, VideoLink
from boxtrail.errors import ProjectError, UnlinkedError
from boxtrail.files import data_folder, replacing

SUFFIX = ".boxtrail"
POINTER = "project.txt"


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
    with replacing(path) as draft:
        draft.touch()
        project.store.copy_to(draft, _link(path, video))


def video_of(path: Path) -> Path:
    """The video that a project file names or, if the two were renamed, the one it is named for."""
    with closing(Store.open(path)) as store:
        linked = Path(os.path.abspath(path.parent / store.link().path))
    for video in (linked, path.with_suffix("")):
        if video.exists():
            return video
    raise UnlinkedError(f"The video of {path.name} is missing. Put it back at {linked}.", path)


def relink(path: Path, video: Path, fingerprint: str) -> None:
    """Tell a project where its video is now. Opening that video then opens this project."""
    with closing(Store.open(path)) as store:
        if store.link().fingerprint != fingerprint:
            raise UnlinkedError(
                f"{video.name} is not the video that {path.name} was made for.", path
            )
        store.relink(_link(path, video))
    pointer = _aside(video).with_name(POINTER)
    pointer.parent.mkdir(parents=True, exist_ok=True)
    with replacing(pointer) as draft:
        draft.write_bytes(os.fsencode(path.absolute()))


def adopt(video: Path, fingerprint: str, recent: Iterable[Path]) -> None:
    """If a video with no project was renamed, or moved from a recent place, relink its project."""
    if project_beside(video).exists() or _aside(video).exists() or _relinked(video):
        return
    siblings = video.parent.glob(f"*{glob.escape(video.suffix)}{SUFFIX}")
    for project in (*siblings, *(p if is_project(p) else project_beside(p) for p in recent)):
        if project.exists() and not project.with_suffix("").exists():
            with suppress(ProjectError):  # It is in use, damaged, or another video's.
                try:
                    video_of(project)
                except UnlinkedError:
                    relink(project, video, fingerprint)
                    return


def project_beside(video: Path) -> Path:
    return video.with_name(video.name + SUFFIX)


def project_path(video: Path, fingerprint: str, frames: int) -> Path:
    """The video's project file, made if it has none: beside it, or else in the data folder."""
    beside, aside = project_beside(video), _aside(video)
    if not (beside.exists() or aside.exists()) and (linked := _relinked(video)):
        return linked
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
            raise UnlinkedError(
                f"{path} was made for a different video of this name, so its boxes would not fit. "
                "Put that video back, or move the project away to start anew.",
                path,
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


def _link(project: Path, video: Path) -> str:
    try:
        return Path(os.path.relpath(video, project.absolute().parent)).as_posix()
    except ValueError:  # On another Windows drive.
        return video.as_posix()


def _aside(video: Path) -> Path:
    key = hashlib.sha256(os.fsencode(video.resolve())).hexdigest()[:16]
    return data_folder() / "projects" / key / project_beside(video).name


def _relinked(video: Path) -> Path | None:
    """The project that was last told that its video is here."""
    pointer = _aside(video).with_name(POINTER)
    linked = Path(os.fsdecode(pointer.read_bytes())) if pointer.exists() else None
    return linked if linked and linked.exists() else None


def _log_of(path: Path) -> Path:
    """Where SQLite keeps the latest edits until the project is closed."""
    return path.with_name(f"{path.name}-wal")


def _is_newer(file: Path, other: Path) -> bool:
    return file.stat().st_mtime > other.stat().st_mtime
