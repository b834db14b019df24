"""From a document to annotation files, which replace the old ones only once they are whole."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from boxtrail.document.document import Document
from boxtrail.document.track import DEFAULT_LABEL, Track
from boxtrail.errors import FormatError
from boxtrail.files import refuse_inputs, replacing, replacing_folder
from boxtrail.formats import report
from boxtrail.formats.format import Feature, Format, Kind
from boxtrail.formats.importing import Original
from boxtrail.formats.notes import notes_path, notes_text
from boxtrail.formats.scene import Scene
from boxtrail.formats.selection import selected
from boxtrail.formats.sheet import Sheet
from boxtrail.video import Video
from boxtrail.video.base import Progress, no_progress
from boxtrail.video.prefetch import prefetched

LINES_AT_ONCE = 2000
UNSAFE = re.compile(r'[<>:"/\\|?*\[\]]')


@dataclass(frozen=True)
class Export:
    path: Path
    form: Format
    images: bool = False
    every: int = 1
    """Only every so many frames, from the first."""
    noting: bool = True
    """Keep what the format cannot hold in a hidden file, for a later import."""
    originals: Mapping[int, Original] = field(default_factory=dict)
    """One that is still the track's box keeps its own digits and corners."""

    def is_folder(self, document: Document) -> bool:
        form, suffix = self.form, self.path.suffix.lower()
        many = form.kind is Kind.ONE_OBJECT and len(document.tracks) > 1
        alone = form.suffix and (suffix == form.suffix or not form.prefers_folder)
        return self.images or many or not alone

    def target(self, document: Document) -> Path:
        """A folder does without the file's suffix."""
        plain = self.is_folder(document) and self.path.suffix.lower() == (self.form.suffix or None)
        return self.path.with_suffix("") if plain else self.path

    def write(
        self,
        document: Document,
        scene: Scene,
        video: Video | None = None,
        progress: Progress = no_progress,
    ) -> str:
        """Returns a report of what was written and left out."""
        form, target = self.form, self.target(document)
        sheet, remarks = selected(document, scene, form, self.every)
        counts = [len(part.frames) for part in sheet.parts]
        if not (any(counts) or (document.job and Feature.SHAPES in form.holds)):
            cure = remarks or ["Draw one first."]
            raise FormatError(" ".join(["There are no boxes to export.", *cure]))
        if self.images and not video:
            raise FormatError("The images come from the video. Add --video.")
        refuse_inputs(target, video.files() if video else ())
        sheet = replace(sheet, with_images=self.images, lines=self._kept_lines(document))
        meter = _Meter(progress, sum(counts) + len(sheet.frames) * _Meter.IMAGE * self.images)
        if self.is_folder(document):
            with replacing_folder(target) as folder:
                self._write_folder(sheet, folder, video, meter)
        else:
            self._write_file(sheet, target, meter)
        if form.kind is not Kind.DETECTION:
            remarks = [*report.left_out(document, scene.length or 0), *remarks]
        lost = report.cannot_hold(document, form)
        kept = ["A hidden file keeps what Boxtrail needs to import it again."] * (
            bool(lost) and self._notes
        )
        told = [*lost, *kept, *report.advice(sheet, form)]
        return " ".join([report.wrote(counts, target.name), *remarks, *told])

    @property
    def _notes(self) -> bool:
        return self.noting and self.form.holds != frozenset(Feature)

    def _kept_lines(self, document: Document) -> dict[int, str]:
        labels = next(iter(document.tracks.values())).labels() if self.originals else {}
        return {
            frame: original.line
            for frame, original in self.originals.items()
            if (original.box, original.form) == (labels.get(frame), self.form)
        }

    def _write_file(self, sheet: Sheet, path: Path, meter: "_Meter") -> None:
        with ExitStack() as drafts:
            notes = self._notes and drafts.enter_context(replacing(notes_path(path)))
            draft = drafts.enter_context(replacing(path))
            _write_text(draft, next(self.form.write(sheet))[1], meter)
            if notes:
                notes.write_text(notes_text(sheet, self.form, draft))

    def _write_folder(self, sheet: Sheet, root: Path, video: Video | None, meter: "_Meter") -> None:
        """A format of one object gets a file for each or, if it needs more than that, a folder."""
        form, sheets, images = self.form, {"": sheet}, defaultdict(list)
        if form.kind is Kind.ONE_OBJECT and len(sheet.parts) > 1:
            parts = (part for part in sheet.parts if len(part.frames))
            sheets = {_file_name(part.track): replace(sheet, parts=[part]) for part in parts}
        for name, own in sheets.items():
            flat = name and form.suffix and not (form.prefers_folder or self.images)
            main = root / (name + form.suffix) if flat else root / name / form.mains[0]
            for place, lines in form.write(own):
                file = main if flat else root / name / place
                file.parent.mkdir(parents=True, exist_ok=True)
                _write_text(file, lines, meter)
            if self._notes:
                notes_path(main).write_text(notes_text(own, form, main))
            for frame in own.frames if self.images else ():
                images[frame].append(root / name / form.image(own, frame))
        if video and images:
            _write_images(video, images, meter)


class _Meter:
    IMAGE = 2000
    """An image takes about as long as this many lines."""

    def __init__(self, progress: Progress, total: int) -> None:
        self._progress, self._total, self._done = progress, max(total, 1), 0

    def add(self, work: int) -> None:
        self._done += work
        self._progress(min(self._done / self._total, 1.0))


def _file_name(track: Track) -> str:
    label = UNSAFE.sub("_", track.label)[:40].strip(". ") or DEFAULT_LABEL
    return f"{track.id}-{label}"


def _write_text(path: Path, pieces: Iterable[str], meter: _Meter) -> None:
    pieces = iter(pieces)
    with path.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
        while some := list(islice(pieces, LINES_AT_ONCE)):
            file.writelines(some)
            meter.add(len(some))


def _write_images(video: Video, places: Mapping[int, Sequence[Path]], meter: _Meter) -> None:
    """On the stored pixel grid, as the boxes are."""
    from boxtrail.video.writing import encoded

    size = video.stored_size
    with closing(prefetched(video.__getitem__, places)) as frames:
        for frame, picture in frames:
            first, *more = places[frame]
            data = encoded(picture, size, first.suffix)
            for path in (first, *more):
                path.parent.mkdir(parents=True, exist_ok=True)
            first.write_bytes(data)
            for path in more:
                try:
                    os.link(first, path)
                except OSError:  # FAT has no hard links.
                    path.write_bytes(data)
            meter.add(meter.IMAGE)
