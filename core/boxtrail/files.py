"""Where Boxtrail keeps its own files, and how it replaces anyone's."""

import json
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from boxtrail.errors import BoxtrailError

MANIFEST = ".boxtrail-export"
"""Lists the files of a folder that Boxtrail wrote."""


def data_folder() -> Path:
    """The user's folder for settings, the demo, and the projects of read-only videos."""
    return Path(os.environ.get("BOXTRAIL_HOME") or platformdirs.user_data_dir("Boxtrail", False))


def refuse_inputs(output: Path, inputs: Iterable[Path]) -> None:
    """Or a folder that holds one."""
    places = set(inputs)
    if output.is_dir():
        places |= {
            above
            for folder in {p.absolute().parent for p in places}
            for above in (folder, *folder.parents)
        }
    if output.exists() and any(path.exists() and output.samefile(path) for path in places):
        raise BoxtrailError(f"{output} is an input, which is never replaced. Choose another name.")


def refuse_foreign(folder: Path) -> None:
    """Only a folder that is empty, or holds just an earlier export, may be replaced."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise BoxtrailError(
            f"{folder} is a file, and this export is a folder. Choose another name."
        )
    ours: set[str] = set()
    with suppress(OSError, TypeError, ValueError):
        ours = {MANIFEST, *json.loads((folder / MANIFEST).read_bytes())}
    if other := next((name for name in _files_in(folder) if name not in ours), None):
        raise BoxtrailError(
            f"{folder} holds {other}, which is not from an export. Choose a new folder."
        )


def _files_in(folder: Path) -> Iterator[str]:
    files = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return (path.relative_to(folder).as_posix() for path in files)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which becomes `path` only once it is whole and on disk."""
    with _drafting(path) as (draft, target):
        if target.exists() and not target.is_file():
            raise BoxtrailError(f"{path} is not a file. Choose another name.")
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """The same for a folder. The old one is deleted only once the new one is in its place."""
    with _drafting(path) as (draft, target):
        refuse_foreign(target)
        old = draft.with_name(f"{draft.name}-old")
        draft.mkdir()
        try:
            yield draft
            (draft / MANIFEST).write_text(json.dumps(sorted(_files_in(draft))))
            refuse_foreign(target)
            if target.exists():
                target.rename(old)
            draft.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            if old.exists() and not target.exists():
                old.rename(target)
        shutil.rmtree(old, ignore_errors=True)


@contextmanager
def _drafting(path: Path) -> Iterator[tuple[Path, Path]]:
    """A free name beside the file that a path leads to, and that file."""
    target = Path(os.path.realpath(path))
    try:
        yield target.parent / f".boxtrail-{secrets.token_hex(4)}{target.suffix}", target
    except OSError as error:
        raise BoxtrailError(
            f"Cannot write {path}: {error.strerror}. Free some space or choose another folder."
        ) from error
