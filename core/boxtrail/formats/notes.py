"""A hidden file beside an export, with all that its format cannot hold but the boxes themselves.

With it, importing the export gives back the objects, their absences, and which boxes are keyframes.
It counts only while the export is unchanged.
"""

import hashlib
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from boxtrail.document import tables
from boxtrail.document.document import Document
from boxtrail.document.entries import Entries
from boxtrail.document.spans import spans_of
from boxtrail.errors import FormatError
from boxtrail.formats.building import boxes_of, filled
from boxtrail.formats.format import Format
from boxtrail.formats.found import ORIGINS, Found
from boxtrail.formats.markup import expecting, read_json
from boxtrail.formats.sheet import Part, Sheet
from boxtrail.geometry import Size

VERSION = 1


def notes_path(main: Path) -> Path:
    return main.with_name(f".{main.name}.boxtrail.json")


def notes_text(sheet: Sheet, form: Format, main: Path) -> str:
    """`main` is the export's file, or its folder of files."""
    scene, document = sheet.scene, sheet.document
    notes = {
        "version": VERSION,
        "format": form.name,
        "sha256": _digest(main),
        "every": sheet.every,
        "video": {"length": scene.length, "size": scene.size, "rate": scene.rate},
        "labels": document.labels,
        "complete": document.complete,
        "tracks": [_track_notes(part) for part in sheet.parts if len(part.frames)],
    }
    return tables.to_json(notes)


def _track_notes(part: Part) -> dict[str, object]:
    track, origins = part.track, groupby(part.origins.tolist())
    return {
        "track": tables.track_row(replace(track, stale=())),
        "frames": spans_of(part.frames),
        "origins": [(ORIGINS[origin], len(list(same))) for origin, same in origins],
        "outside": track.entries.frames[track.drawn & track.absent].tolist(),
    }


def _digest(main: Path) -> str:
    """Line ends do not count, as git and editors change them."""
    digest = hashlib.sha256()
    for file in sorted(main.glob("[!.]*")) if main.is_dir() else [main]:
        with file.open("rb") as stream:
            while chunk := stream.read(2**20):
                digest.update(chunk.replace(b"\r", b""))
    return digest.hexdigest()


class Notes(NamedTuple):
    name: str
    values: dict[str, Any]

    @classmethod
    def beside(cls, main: Path) -> Self | None:
        """If it has some, and they are for it as it is now."""
        with suppress(FormatError, OSError, KeyError, TypeError, ValueError):
            values = read_json(path := notes_path(main))
            if values["version"] == VERSION and values["sha256"] == _digest(main):
                return cls(path.name, values)
        return None

    @property
    def format(self) -> str:
        return str(self.values.get("format"))

    def prepare(self, found: Found) -> None:
        with expecting(self.name):
            video, found.every = self.values["video"], max(int(self.values["every"]), 1)
            found.states(video["length"], video["size"] and Size(*video["size"]), video["rate"])

    def document_of(self, found: Found) -> Document | None:
        """Every format lists a frame's boxes in the order of their tracks."""
        with expecting(self.name):
            noted = self.values["tracks"]
            spans = [tables.spans_from(each["frames"]) for each in noted]
            counts = [sum(map(len, own)) for own in spans]
            if sum(counts) != len(found.frames):
                return None
            frames = np.fromiter((f for own in spans for span in own for f in span), int)
            ours, theirs = frames.argsort(kind="stable"), np.argsort(found.frames, kind="stable")
            if not np.array_equal(frames[ours], np.asarray(found.frames)[theirs]):
                return None
            boxes, tracks = boxes_of(found)[theirs[ours.argsort()]], []
            for each, stop, count in zip(noted, np.cumsum(counts), counts, strict=True):
                words, repeats = zip(*each["origins"], strict=True)
                origins = np.repeat([ORIGINS.index(word) for word in words], repeats)
                track, rows = tables.track_from(each["track"], Entries()), slice(stop - count, stop)
                leaves = [frame for frame in each["outside"] if frame < found.limit]
                tracks.append(filled(track, frames[rows], boxes[rows], origins, leaves))
            return tables.document_from(self.values, tracks)
