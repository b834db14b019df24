"""What a data set's fill has written, so that the next one resumes it and harms nothing else."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from boxtrail.errors import BoxtrailError
from boxtrail.files import replacing

FOLDER = ".boxtrail-fill"
UNFINISHED = "unfinished"


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@dataclass(frozen=True)
class Ledger:
    """A note for each output. Each is a file of its own, so workers need no lock."""

    out: Path

    def make_folders(self, *files: Path) -> None:
        try:
            for folder in (self.out / FOLDER, *(file.parent for file in files)):
                folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BoxtrailError(f"Cannot make {error.filename}: {error.strerror}.") from error

    def note(self, path: Path) -> str | None:
        file = self._file(path)
        return file.read_text(encoding="utf-8") if file.exists() else None

    @contextmanager
    def writing(self, path: Path, note: str | None = None) -> Iterator[None]:
        """Around the writing of a file. By default the note is its content's digest."""
        before = self.note(path) or ""
        self._set_note(path, UNFINISHED)
        try:
            yield
        except BoxtrailError:  # The old file is still there.
            self._set_note(path, before)
            raise
        self._set_note(path, note or _digest(path))

    def is_replaceable(self, path: Path) -> bool:
        """It is missing, or nobody has changed it since a fill wrote it."""
        return not path.exists() or (
            path.is_file() and self.note(path) in (UNFINISHED, _digest(path))
        )

    def _set_note(self, path: Path, text: str) -> None:
        with replacing(self._file(path)) as draft:
            draft.write_text(text, encoding="utf-8")

    def _file(self, path: Path) -> Path:
        place = path.relative_to(self.out) if path.is_relative_to(self.out) else path
        return self.out / FOLDER / hashlib.sha256(os.fsencode(place.as_posix())).hexdigest()[:32]
