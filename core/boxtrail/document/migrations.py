"""What takes a project file from each format to the next, within one transaction."""

import json
import struct
from collections.abc import Callable
from sqlite3 import Connection
from typing import Any

from boxtrail.document.entries import Entries
from boxtrail.document.entry import Entry, Source
from boxtrail.document.tables import page_row
from boxtrail.geometry import Box


def _from_1(database: Connection) -> None:
    database.execute("ALTER TABLE entries ADD COLUMN measures TEXT")


def _from_2(database: Connection) -> None:
    database.execute("ALTER TABLE entries ADD COLUMN doubt REAL")
    database.execute("ALTER TABLE entries ADD COLUMN checked INTEGER NOT NULL DEFAULT 0")
    database.execute("UPDATE entries SET doubt = 1 - confidence")


def _from_3(database: Connection) -> None:
    for statement in (
        "CREATE TABLE parts (name TEXT PRIMARY KEY, json TEXT NOT NULL)",
        """CREATE TABLE pages (
            track INTEGER NOT NULL, page INTEGER NOT NULL, detail INTEGER NOT NULL,
            crc INTEGER NOT NULL, records BLOB NOT NULL, PRIMARY KEY (track, page))""",
        "ALTER TABLE tracks ADD COLUMN about TEXT NOT NULL DEFAULT '{}'",
        "ALTER TABLE runs ADD COLUMN track INTEGER NOT NULL DEFAULT 1",
        "ALTER TABLE runs ADD COLUMN others TEXT NOT NULL DEFAULT '[]'",
        "DELETE FROM tracks WHERE id NOT IN (SELECT track FROM entries)",
    ):
        database.execute(statement)
    tracks = database.execute("SELECT id, label FROM tracks").fetchall()
    labels = json.dumps({label: [] for _, label in tracks})
    database.execute("INSERT INTO parts VALUES ('labels', ?)", (labels,))
    for track, _ in tracks:
        rows = database.execute("SELECT * FROM entries WHERE track = ?", (track,))
        pages = Entries.of({frame: _entry(row) for _, frame, *row in rows}).pages
        database.executemany(
            "INSERT INTO pages VALUES (?, ?, ?, ?, ?)",
            (page_row(track, number, page) for number, page in pages.items()),
        )
    database.execute("DROP TABLE entries")


def _entry(row: list[Any]) -> Entry:
    *box, source, absent, run, confidence, packed, updated, text, doubt, checked = row
    scores = struct.unpack(f"<{len(packed) // 8}d", packed)
    machine = run, confidence, scores, tuple(map(bool, updated)), json.loads(text) if text else {}
    return Entry(Box(*box), Source(source), bool(absent), *machine, doubt, bool(checked))


MIGRATIONS: dict[int, Callable[[Connection], None]] = {1: _from_1, 2: _from_2, 3: _from_3}
