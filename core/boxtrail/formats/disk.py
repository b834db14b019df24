"""Finding a data set's files, and reading their text."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from boxtrail.errors import FormatError

MAX_BYTES, MAX_BYTES_OF_MANY = 64 * 2**20, 512 * 2**20
"""For a file of one object, and for one of many."""
SETTING = re.compile(r"^[ \t]*(\w+)[ \t]*[=:](.*?)(?:\s[#;] .*)?$", re.M)


def read_settings(path: Path) -> dict[str, str]:
    """An INI file's values by their names in lower case, whatever their section."""
    pairs = SETTING.findall(read_text(path))
    return {name.lower(): re.sub(r'^"(.*)"$', r"\1", value.strip()) for name, value in pairs}


def read_text(path: Path, limit: int | None = None) -> str:
    with reading(path, limit or MAX_BYTES):
        return path.read_text(encoding="utf-8-sig", errors="replace")


@contextmanager
def reading(path: Path, limit: int) -> Iterator[None]:
    try:
        if path.stat().st_size > limit:
            raise FormatError(
                f"{path.name} is over {limit >> 20} MB, which is too large. Split it."
            )
        yield
    except OSError as error:
        raise FormatError(f"Cannot read {path}: {error.strerror}.") from error


def beside(path: Path, name: str) -> Path | None:
    """The file of this name in the same folder, in any letter case."""
    return inside(path.parent, name)


def inside(folder: Path, name: str) -> Path | None:
    for part in name.lower().split("/"):
        found = [each for each in folder.glob("*") if each.name.lower() == part]
        if not found:
            return None
        folder = found[0]
    return folder
