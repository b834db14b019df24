"""From annotation files to a document."""

import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import NamedTuple

from boxtrail.document.document import Document
from boxtrail.document.objects import added
from boxtrail.errors import FormatError
from boxtrail.formats.building import document_of
from boxtrail.formats.disk import MAX_BYTES_OF_MANY
from boxtrail.formats.format import Feature, Format
from boxtrail.formats.found import Found
from boxtrail.formats.notes import Notes, notes_path
from boxtrail.formats.questions import Answers
from boxtrail.formats.recognising import Source, sources_at
from boxtrail.formats.scene import Scene
from boxtrail.geometry import Box
from boxtrail.video.base import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from boxtrail.wording import counted

UNASKED = Answers()


class Original(NamedTuple):
    """A box with the very text that it was read from."""

    box: Box
    form: Format
    line: str


@dataclass(frozen=True)
class Imported:
    document: Document
    scene: Scene
    remarks: list[str]
    originals: Mapping[int, Original] = field(default_factory=dict)
    """By frame, for a file of one object."""
    files: Sequence[Path] = field(default=(), compare=False)
    """Where the boxes were read from."""

    def report(self, name: str) -> str:
        tracks = self.document.tracks.values()
        boxes, keys = (
            sum(int(t.labelled.sum()) for t in tracks),
            sum(len(t.keyframes) for t in tracks),
        )
        what = counted(keys, "keyframe") + (
            f" and {counted(boxes - keys, 'machine box')}" * (boxes > keys)
        )
        whose = f" of {len(tracks)} objects" * (len(tracks) > 1)
        return " ".join([f"Imported {what}{whose} from {name}.", *self.remarks])


def import_annotations(path: Path, scene: Scene, answers: Answers = UNASKED) -> Imported:
    """From a file, a data set's folder or its zip. Raises `Unclear` where it needs an answer."""
    try:
        with _unpacked(path) as place:
            sources = sources_at(place, answers.format)
            first, *more = (_read(source, scene, answers) for source in sources)
    except OSError as error:
        raise FormatError(f"Cannot read {error.filename or path}: {error.strerror}.") from error
    document, remarks = first.document, dict.fromkeys(first.remarks)
    for other in more:
        document = added(document, other.document)
        remarks |= dict.fromkeys(other.remarks)
    if not (document.tracks or document.job):
        raise FormatError(" ".join([f"{path.name} has no box.", *remarks]))
    originals, files = {} if more else first.originals, [path, *(main for _, main in sources)]
    return Imported(document, first.scene, list(remarks), originals, files)


def _read(source: Source, scene: Scene, answers: Answers) -> Imported:
    form, main = source
    found, notes = Found(main.name, scene, answers), Notes.beside(main)
    if notes := notes if notes and notes.format == form.name else None:
        notes.prepare(found)
    form.read(main, found)
    if not (document := notes and notes.document_of(found)):
        document = document_of(found, form)
        if main.name and notes_path(main).exists() and Feature.SOURCES not in form.holds:
            found.remarks.append("It has changed since its export, so every box is a keyframe.")
    if skipped := "; ".join(f"{what} ({count})" for what, count in (+found.skipped).items()):
        found.remarks.append(f"Skipped: {skipped}.")
    ends = (int(track.entries.frames[track.labelled][-1]) + 1 for track in document.tracks.values())
    length = found.scene.length or max([1, *ends, *(frame + 1 for frame in found.listed or ())])
    if not found.scene.length:
        document = _cut(document, length)
    boxes = next(iter(document.tracks.values())).labels() if found.lines and document.tracks else {}
    originals = {f: Original(boxes[f], form, line) for f, line in found.lines.items() if f in boxes}
    return Imported(document, replace(found.scene, length=length), found.remarks, originals)


def _cut(document: Document, length: int) -> Document:
    """Without the outside marks that lie past the last frame known."""
    tracks = document.tracks.values()
    return document.with_tracks(replace(t, entries=t.entries.within(range(length))) for t in tracks)


@contextmanager
def _unpacked(path: Path) -> Iterator[Path]:
    """A zip's annotation files, as CVAT exports them, in a folder that lasts meanwhile."""
    if path.suffix.lower() != ".zip":
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                members = [
                    member
                    for member in archive.infolist()
                    if PurePath(member.filename).suffix.lower()
                    not in IMAGE_SUFFIXES | VIDEO_SUFFIXES
                ]
                if sum(member.file_size for member in members) > MAX_BYTES_OF_MANY:
                    raise FormatError(f"{path.name} unpacks to over {MAX_BYTES_OF_MANY >> 20} MB.")
                archive.extractall(folder, members)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise FormatError(f"{path.name} cannot be unpacked. Unpack it yourself.") from error
        yield Path(folder)
