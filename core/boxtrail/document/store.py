"""The project file: SQLite, with one transaction an edit."""

import json
import sqlite3
import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple, Self

from boxtrail.document import tables
from boxtrail.document.document import Document
from boxtrail.document.entries import Entries
from boxtrail.document.migrations import MIGRATIONS
from boxtrail.document.records import Records
from boxtrail.document.run import Run
from boxtrail.document.tables import APPLICATION_ID, SCHEMA, VERSION
from boxtrail.document.track import Track
from boxtrail.errors import ProjectError

TROUBLES = {
    sqlite3.SQLITE_BUSY: "is open in another Boxtrail window. Close it there first.",
    sqlite3.SQLITE_FULL: "cannot grow, as the disk is full. Free some space and try again.",
    sqlite3.SQLITE_IOERR: "cannot be written. See that its disk is connected and not full.",
    sqlite3.SQLITE_READONLY: "is read-only. Copy it and its video to a folder that you can write.",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. See that it exists and its folder can be written.",
}
DAMAGED = "is damaged, or is not a Boxtrail project. Restore a copy, or move it away to start anew."


class VideoLink(NamedTuple):
    path: str  # relative to the project file's folder where it can be
    fingerprint: str
    frames: int


class Store:
    def __init__(self, database: sqlite3.Connection, name: str) -> None:
        self._database, self._name = database, name

    @classmethod
    def in_memory(cls, link: VideoLink) -> Self:
        database = sqlite3.connect(":memory:", check_same_thread=False)
        database.executescript(SCHEMA)
        with database:
            database.execute("INSERT INTO video VALUES (?, ?, ?)", link)
        return cls(database, "The project")

    @classmethod
    def open(cls, path: Path) -> Self:
        """Holds the file's lock until closed. A file that is refused is left as it was."""
        with _explained(str(path)):
            address = f"{path.absolute().as_uri()}?mode=rw"
            database = sqlite3.connect(address, uri=True, timeout=0, check_same_thread=False)
            try:
                database.execute("PRAGMA locking_mode = EXCLUSIVE")
                if database.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
                    raise ProjectError(f"{path} {DAMAGED}")
                if database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                    raise ProjectError(f"{path} is from a newer Boxtrail. Upgrade to open it.")
                if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                    raise ProjectError(f"{path} {DAMAGED}")
                database.execute("PRAGMA journal_mode = WAL")
                database.executescript("BEGIN EXCLUSIVE; COMMIT")
            except BaseException:
                database.close()
                raise
        return cls(database, str(path))

    def upgrade(self) -> None:
        """Bring the file to this format, whole or not at all."""
        with self._transaction(flush=True) as database:
            [(version,)] = database.execute("PRAGMA user_version")
            database.execute("BEGIN")
            for old in range(version, VERSION):
                MIGRATIONS[old](database)
                database.execute(f"PRAGMA user_version = {old + 1}")

    def link(self) -> VideoLink:
        with _explained(self._name):
            return VideoLink(*self._database.execute("SELECT * FROM video").fetchone())

    def relink(self, video_path: str) -> None:
        with self._transaction(flush=True) as database:
            database.execute("UPDATE video SET path = ?", (video_path,))

    def document(self) -> Document:
        pages: dict[int, dict[int, Records]] = defaultdict(dict)
        with _explained(self._name):
            for track, number, *page in self._database.execute("SELECT * FROM pages"):
                pages[track][number] = tables.page_from(*page)
            rows = self._database.execute("SELECT * FROM tracks")
            tracks = [tables.track_from(row, Entries(pages[row[0]])) for row in rows]
            parts = self._database.execute("SELECT * FROM parts")
            return tables.document_from({name: json.loads(text) for name, text in parts}, tracks)

    def runs(self) -> dict[int, Run]:
        with _explained(self._name):
            rows = self._database.execute("SELECT * FROM runs")
            return {row[0]: tables.run_from(row) for row in rows}

    def add_runs(self, runs: list[Run]) -> None:
        with self._transaction(flush=False) as database:
            insert = "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
            database.executemany(insert, map(tables.run_row, runs))

    def write(self, old: Document, new: Document, flush: bool) -> None:
        """All that the two do not share.

        Any commit outlives a killed process; a flushed one outlives a power cut too.
        """
        with self._transaction(flush) as database:
            for name in tables.PARTS:
                if (part := getattr(new, name)) is not getattr(old, name):
                    row = name, tables.to_json(part)
                    database.execute("REPLACE INTO parts VALUES (?, ?)", row)
            for number in old.tracks.keys() | new.tracks.keys():
                before, after = old.tracks.get(number), new.tracks.get(number)
                if before is not after:
                    self._write_track(before or Track(number), after or Track(number))

    def _write_track(self, old: Track, new: Track) -> None:
        database, before, after = self._database, old.entries.pages, new.entries.pages
        gone = ((new.id, number) for number in before.keys() - after.keys())
        database.executemany("DELETE FROM pages WHERE track = ? AND page = ?", gone)
        database.executemany(
            "REPLACE INTO pages VALUES (?, ?, ?, ?, ?)",
            (
                tables.page_row(new.id, n, page)
                for n, page in after.items()
                if page is not before.get(n)
            ),
        )
        if after:
            database.execute("REPLACE INTO tracks VALUES (?, ?, ?, ?)", tables.track_row(new))
        else:
            database.execute("DELETE FROM tracks WHERE id = ?", (new.id,))

    def copy_to(self, path: Path, video_path: str) -> None:
        with _explained(f"The project in {path.parent}"), closing(sqlite3.connect(path)) as copy:
            self._database.backup(copy)
            with copy:
                copy.execute("UPDATE video SET path = ?", (video_path,))

    def copy_in_memory(self) -> "Store":
        database = sqlite3.connect(":memory:")
        with _explained(self._name):
            self._database.backup(database)
        return Store(database, self._name)

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _transaction(self, flush: bool) -> Iterator[sqlite3.Connection]:
        with _explained(self._name), self._database as database:
            database.execute(f"PRAGMA synchronous = {'FULL' if flush else 'NORMAL'}")
            yield database


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (
        sqlite3.Error,
        ValueError,
        TypeError,
        LookupError,
        AttributeError,
        struct.error,
    ) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        raise ProjectError(f"{name} {TROUBLES.get(code, DAMAGED)}") from error
