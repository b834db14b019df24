"""One clip of a data set. A job can be pickled, and does its own reading and writing."""

import hashlib
import json
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from boxtrail.assist.review import Ranking, Stretch
from boxtrail.batch.ledger import UNFINISHED, Ledger
from boxtrail.batch.sparse import Method, Sparse, report_rows
from boxtrail.document.locate import SUFFIX, read_copy, save_copy
from boxtrail.errors import BoxtrailError
from boxtrail.files import refuse_inputs
from boxtrail.formats import FORMATS
from boxtrail.formats.exporting import Export
from boxtrail.video import open_video


@dataclass(frozen=True)
class Outcome:
    error: str | None = None
    resumed: bool = False
    """An earlier run had filled this clip."""
    frames: int = 0
    notes: list[str] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)
    report: list[dict[str, object]] = field(default_factory=list)


@dataclass(frozen=True)
class Job:
    name: str
    """The outputs' path within their folder, without a suffix."""
    video: Path
    keys: Path
    method: Method
    format: str
    ledger: Ledger
    force: bool = False
    reporting: bool = False

    @property
    def project(self) -> Path:
        return self.ledger.out / f"{self.name}{SUFFIX}"

    @property
    def output(self) -> Path:
        return self.ledger.out / f"{self.name}{FORMATS[self.format].suffix}"

    def run(self) -> Outcome:
        try:
            with open_video(self.video) as video:
                sparse = Sparse.read(video, self.keys)
                with closing(sparse.project):
                    return self._complete(sparse)
        except BoxtrailError as error:
            return Outcome(str(error))

    def _complete(self, sparse: Sparse) -> Outcome:
        """The boxes are exported from the project's file, with any corrections made there."""
        ledger, recipe = self.ledger, self._recipe(sparse)
        refuse_inputs(self.output, [self.keys])
        noted = ledger.note(self.project) if self.project.exists() else UNFINISHED
        if not (self.force or noted in (recipe, UNFINISHED)):
            raise BoxtrailError(
                f"{self.project} is from other keyframes or options. Add --force to replace it."
            )
        if not (self.force or ledger.is_replaceable(self.output)):
            raise BoxtrailError(f"{self.output} exists. Add --force to replace it.")
        frames, notes = 0, list(filter(None, [sparse.video.damage]))
        if noted != recipe:
            frames, pauses = sparse.fill(self.method)
            notes += [f"{pause.reason} at frame {pause.frame}." for _, pause in pauses]
            ledger.make_folders(self.project)
            with ledger.writing(self.project, recipe):
                save_copy(sparse.project, self.project, sparse.video.path)
        with closing(read_copy(self.project)) as project:
            document, imported = project.document, sparse.imported
        export = Export(
            self.output, FORMATS[self.format], noting=False, originals=imported.originals
        )
        if export.is_folder(document):
            raise BoxtrailError(
                f"It has several objects, and {export.form.title} holds one. Add --format cvat."
            )
        with ledger.writing(self.output):
            export.write(document, imported.scene)
        if any(track.stale for track in document.tracks.values()):
            notes.append("Boxes that await repair were left out. Open the project to repair them.")
        stretches = Ranking().worst_first(document)
        rows = report_rows(Path(self.name).name, document) if self.reporting else []
        return Outcome(None, noted == recipe, frames, notes, stretches, rows)

    def _recipe(self, sparse: Sparse) -> str:
        """All that the user gave which decides the boxes."""
        choice, tracks = self.method.choice, sparse.project.document.tracks.values()
        keyframes = [pair for track in tracks for pair in track.labels().items()]
        tracker = choice and [choice.title, choice.seed, choice.weights and choice.weights.name]
        parts = [sparse.video.fingerprint(), keyframes, tracker, self.method.extend]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
