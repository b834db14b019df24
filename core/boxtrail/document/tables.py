"""The project file's tables, and a document's parts as their rows. See docs/project-file.md."""

import json
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from boxtrail.document.document import Attribute, Document, Job
from boxtrail.document.entries import Entries
from boxtrail.document.records import Records, record_type
from boxtrail.document.run import Course, Run
from boxtrail.document.track import Track
from boxtrail.geometry import Box

APPLICATION_ID = 0x426F7854  # "BoxT"
VERSION = 4
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE video (path TEXT NOT NULL, fingerprint TEXT NOT NULL, frames INTEGER NOT NULL);
CREATE TABLE parts (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE tracks (
    id INTEGER PRIMARY KEY, label TEXT NOT NULL, stale TEXT NOT NULL, about TEXT NOT NULL
);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, tracker TEXT NOT NULL, settings TEXT NOT NULL, seed INTEGER NOT NULL,
    weights TEXT NOT NULL, keyframes TEXT NOT NULL, legs TEXT NOT NULL,
    track INTEGER NOT NULL, others TEXT NOT NULL
);
CREATE TABLE pages (
    track INTEGER NOT NULL, page INTEGER NOT NULL, detail INTEGER NOT NULL, crc INTEGER NOT NULL,
    records BLOB NOT NULL, PRIMARY KEY (track, page)
);
"""
PARTS = "labels", "complete", "job"
ABOUT = "occluded", "attributes", "changes", "own_colour", "locked", "hidden", "carried"
Row = tuple[Any, ...]


def to_json(value: object) -> str:
    return json.dumps(value, default=lambda span: [span.start, span.stop, span.step])


def spans_from(values: Iterable[list[int]]) -> tuple[range, ...]:
    return tuple(range(*span) for span in values)


def page_row(track: int, number: int, page: Records) -> Row:
    data = page.tobytes()
    return track, number, page.dtype["detail"].itemsize, zlib.crc32(data), data


def page_from(detail: int, crc: int, data: bytes) -> Records:
    if zlib.crc32(data) != crc:
        raise ValueError("A page's checksum is wrong.")
    return np.frombuffer(data, record_type(detail))


def track_row(track: Track) -> Row:
    about = {name: value for name in ABOUT if (value := getattr(track, name))}
    return track.id, track.label, to_json(track.stale), to_json(about)


def track_from(row: Row, entries: Entries) -> Track:
    number, label, stale, about = *row[:2], *map(json.loads, row[2:])
    about["occluded"] = spans_from(about.get("occluded", ()))
    about["changes"] = {n: tuple(map(tuple, s)) for n, s in about.get("changes", {}).items()}
    return Track(number, label, entries, spans_from(stale), **about)


def document_from(parts: dict[str, Any], tracks: Iterable[Track]) -> Document:
    labels = {
        label: tuple(Attribute(*a[:3])._replace(choices=tuple(a[3])) for a in attributes)
        for label, attributes in parts.get("labels", {}).items()
    }
    if job := parts.get("job"):
        job = Job(range(*job[0]), range(*job[1]), job[2], tuple(job[3]))
    return Document({}, labels, spans_from(parts.get("complete", ())), job).with_tracks(tracks)


def run_row(run: Run) -> Row:
    plan = to_json(run.keyframes), to_json(run.legs)
    return run.id, run.tracker, run.settings, run.seed, run.weights, *plan, run.track, run.others


def run_from(row: Row) -> Run:
    keyframes = tuple((frame, Box(*box)) for frame, box in json.loads(row[5]))
    legs = tuple(_course(*leg) for leg in json.loads(row[6]))
    return Run(row[0], row[1], row[2], row[3], row[4], keyframes, legs, *row[7:])


def _course(
    origin: int, box: list[float], span: list[int], far: list[float] | None = None
) -> Course:
    return Course(origin, Box(*box), range(*span), Box(*far) if far else None)
