"""Where Boxtrail keeps its own files, and how it replaces anyone's."""

import csv
import math
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from boxtrail.errors import BoxtrailError


def data_folder() -> Path:
    """The user's folder for settings, the demo, and the projects of read-only videos."""
    return Path(os.environ.get("BOXTRAIL_HOME") or platformdirs.user_data_dir("Boxtrail", False))


def refuse_inputs(output: Path, inputs: Iterable[Path]) -> None:
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise BoxtrailError(f"{output} is an input, which is never replaced. Choose another name.")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which becomes `path` only once it is whole and on disk."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".boxtrail-{secrets.token_hex(4)}{target.suffix}")
    try:
        if target.exists() and not target.is_file():
            raise BoxtrailError(f"{path} is not a file. Choose another name.")
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise BoxtrailError(
            f"Cannot write {path}: {error.strerror}. Free some space or choose another folder."
        ) from error


def write_table(
    path: Path, rows: Sequence[Mapping[str, object]], names: Sequence[str] = ()
) -> None:
    """CSV with these columns, or else one for each name in any row."""
    names = names or list({name: None for row in rows for name in row})
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(map(_cell, names))
        table.writerows([_cell(row.get(name)) for name in names] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 6) if math.isfinite(value) else None
    # A spreadsheet would run such a text as a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith((*"=+-@\t\r",)) else value
