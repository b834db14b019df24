"""The project file: SQLite, with one transaction an edit. docs/project-file.md has the layout."""

import json
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from boxtrail.document.track import Change, Course, Entry, Run, Source, Track
from boxtrail.errors import ProjectError
from boxtrail.geometry import Box

APPLICATION_ID = 0x426F7854  # "BoxT"
VERSION = 3
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE video (path TEXT NOT NULL, fingerprint TEXT NOT NULL, frames INTEGER NOT NULL);
CREATE TABLE tracks (id INTEGER PRIMARY KEY, label TEXT NOT NULL, stale TEXT NOT NULL);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, tracker TEXT NOT NULL, settings TEXT NOT NULL, seed INTEGER NOT NULL,
    weights TEXT NOT NULL, keyframes TEXT NOT NULL, legs TEXT NOT NULL
);
CREATE TABLE entries (
    track INTEGER NOT NULL, frame INTEGER NOT NULL,
    x REAL NOT NULL, y REAL NOT NULL, w REAL NOT NULL, h REAL NOT NULL,
    source TEXT NOT NULL, absent INTEGER NOT NULL,
    run INTEGER, confidence REAL, branch_scores BLOB NOT NULL, updated BLOB NOT NULL,
    measures TEXT, doubt REAL, checked INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (track, frame)
) WITHOUT ROWID;
INSERT INTO tracks VALUES (1, 'object', '[]');
"""
MIGRATIONS = {
    1: "ALTER TABLE entries ADD COLUMN measures TEXT",
    2: """ALTER TABLE entries ADD COLUMN doubt REAL;
        ALTER TABLE entries ADD COLUMN checked INTEGER NOT NULL DEFAULT 0;
        UPDATE entries SET doubt = 1 - confidence""",
}
"""What takes each format to the next."""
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


def _json(value: object) -> str:
    return json.dumps(value, default=lambda span: [span.start, span.stop, span.step])


def _row(entry: Entry) -> tuple[object, ...]:
    scores = struct.pack(f"<{len(entry.branch_scores)}d", *entry.branch_scores)
    machine = entry.run, entry.confidence, scores, bytes(entry.updated)
    measures = json.dumps(entry.measures) if entry.measures else None
    return (
        *entry.box,
        entry.source.value,
        entry.absent,
        *machine,
        measures,
        entry.doubt,
        entry.checked,
    )


def _entry(row: list[Any]) -> Entry:
    *box, source, absent, run, confidence, packed, updated, text, doubt, checked = row
    scores = struct.unpack(f"<{len(packed) // 8}d", packed)
    machine = run, confidence, scores, tuple(map(bool, updated)), json.loads(text) if text else {}
    return Entry(Box(*box), Source(source), bool(absent), *machine, doubt, bool(checked))


def _course(
    origin: int, box: list[float], span: list[int], far: list[float] | None = None
) -> Course:
    return Course(origin, Box(*box), range(*span), Box(*far) if far else None)


def _run(row: tuple[Any, ...]) -> Run:
    keyframes = tuple((frame, Box(*box)) for frame, box in json.loads(row[5]))
    legs = tuple(_course(*leg) for leg in json.loads(row[6]))
    return Run(row[0], row[1], row[2], row[3], row[4], keyframes, legs)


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
        """Bring the file to this format. Each step is done whole or not at all."""
        with _explained(self._name):
            [(version,)] = self._database.execute("PRAGMA user_version")
            for old in range(version, VERSION):
                script = f"BEGIN; {MIGRATIONS[old]}; PRAGMA user_version = {old + 1}; COMMIT"
                self._database.executescript(script)

    def link(self) -> VideoLink:
        with _explained(self._name):
            return VideoLink(*self._database.execute("SELECT * FROM video").fetchone())

    def tracks(self) -> dict[int, Track]:
        tracks = {}
        with _explained(self._name):
            for number, label, stale in self._database.execute("SELECT * FROM tracks").fetchall():
                rows = self._database.execute("SELECT * FROM entries WHERE track = ?", (number,))
                entries = {frame: _entry(row) for _, frame, *row in rows}
                spans = tuple(range(*span) for span in json.loads(stale))
                tracks[number] = Track(number, label, entries, spans)
        return tracks

    def runs(self) -> dict[int, Run]:
        with _explained(self._name):
            return {row[0]: _run(row) for row in self._database.execute("SELECT * FROM runs")}

    def add_run(self, run: Run) -> None:
        row = run.id, run.tracker, run.settings, run.seed, run.weights
        with self._transaction(flush=False) as database:
            plan = _json(run.keyframes), _json(run.legs)
            database.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, *plan))

    def write(self, change: Change, flush: bool) -> None:
        """Any commit outlives a killed process; a flushed one outlives a power cut too."""
        track, entries = change.track, change.entries.items()
        with self._transaction(flush) as database:
            database.executemany(
                "DELETE FROM entries WHERE track = ? AND frame = ?",
                ((track, frame) for frame, entry in entries if not entry),
            )
            database.executemany(
                "REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                ((track, frame, *_row(entry)) for frame, entry in entries if entry),
            )
            stale = _json(change.stale)
            database.execute("UPDATE tracks SET stale = ? WHERE id = ?", (stale, track))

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
    except (sqlite3.Error, ValueError, TypeError, KeyError, struct.error) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        raise ProjectError(f"{name} {TROUBLES.get(code, DAMAGED)}") from error
