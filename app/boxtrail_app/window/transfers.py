"""Imports, exports and rendering, on a thread of their own."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from boxtrail.document.document import Document
from boxtrail.document.project import Project
from boxtrail.errors import BoxtrailError
from boxtrail.files import refuse_inputs
from boxtrail.formats.exporting import Export
from boxtrail.formats.importing import Imported, import_annotations
from boxtrail.formats.questions import Answers, Unclear
from boxtrail.formats.scene import Scene
from boxtrail.video import Video
from boxtrail.video.base import Progress
from boxtrail_app.window.banner import Tone
from boxtrail_app.window.runs import Runs
from boxtrail_app.window.worker import Ending, Worker


class Writing(NamedTuple):
    path: Path
    write: Callable[[Document, Video, Progress], str]
    """Returns its report."""
    quick: bool
    """Closing the video waits for it."""


class Transfers(QObject):
    changed = Signal()
    notice = Signal(str, object)  # text and a Tone

    def __init__(self, project: Project, video: Video, runs: Runs, parent: QObject) -> None:
        super().__init__(parent)
        self._project, self._video, self._runs, self._worker = project, video, runs, Worker(self)
        self.doing, self.share = "", 0.0
        self._waiting: Writing | None = None
        self._writing: Writing | None = None

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def read(
        self, path: Path, answers: Answers, then: Callable[[Imported | Unclear], None]
    ) -> None:
        def work(send: Callable[[Imported | Unclear], None]) -> None:
            try:
                send(import_annotations(path, Scene.of(self._video), answers))
            except Unclear as question:
                send(question)

        self._refuse_second()
        found: list[Imported | Unclear] = []
        self._begin(f"Reading {path.name}…")
        self._worker.submit(
            work, found.append, lambda ending: self._end(ending, lambda: then(*found))
        )

    def export(self, export: Export) -> None:
        def write(document: Document, video: Video, progress: Progress) -> str:
            return export.write(document, Scene.of(video), video, progress)

        self._ask(Writing(export.target(self._project.document), write, not export.images))

    def render(self, path: Path) -> None:
        def write(document: Document, video: Video, progress: Progress) -> str:
            from boxtrail.formats.render import render

            return render(document, video, path, progress)

        self._ask(Writing(path, write, quick=False))

    def run_ended(self, ending: Ending, said: str, tone: Tone) -> None:
        """`said` is what the user has just been told of the run."""
        if not (writing := self._waiting):
            return
        self._waiting = None
        if ending == Ending():
            self._write(writing, said, tone)
        else:
            text = f"{said} {writing.path.name} was not written, as the run did not finish."
            self.notice.emit(text.strip(), tone if ending.error else Tone.WARNING)

    def cancel(self) -> None:
        self._worker.cancel()

    def close(self) -> None:
        self._waiting = None
        self._worker.finish(cancel=not (self._writing and self._writing.quick))

    def _refuse_second(self) -> None:
        if self.busy or self._waiting:
            raise BoxtrailError("Another import or export is under way. Wait for it, or stop it.")

    def _ask(self, writing: Writing) -> None:
        """It waits for a run in progress, and for stale boxes to be repaired."""
        self._refuse_second()
        refuse_inputs(writing.path, filter(None, [self._project.path]))
        runs, tracks = self._runs, self._project.document.tracks
        if repairs := runs.repairs(number for number in tracks if number not in runs.left):
            runs.start(repairs)
        if runs.request:
            self._waiting = writing
            self.notice.emit(f"{writing.path.name} will be written when this run ends.", Tone.NEWS)
        else:
            self._write(writing, "", Tone.NEWS)

    def _write(self, writing: Writing, said: str, tone: Tone) -> None:
        document, reports = self._project.document, []

        def work(send: Progress) -> None:
            with self._video.reopen() as video:
                reports.append(writing.write(document, video, send))

        def ended(ending: Ending) -> None:
            self._writing = None
            if ending.cancelled and not reports:
                self.notice.emit(f"Stopped. {writing.path.name} was not written.", Tone.WARNING)
            # Stopping can come too late.
            tell = partial(self.notice.emit, " ".join([said, *reports]).strip(), tone)
            self._end(Ending() if reports else ending, tell)

        self._writing = writing
        self._begin(f"Writing {writing.path.name}…")
        self._worker.submit(work, self._advance, ended)
        self.changed.emit()

    def _begin(self, doing: str) -> None:
        self.doing = doing
        self._advance(0.0)

    def _advance(self, share: float) -> None:
        self.share = share
        self.changed.emit()

    def _end(self, ending: Ending, then: Callable[[], None]) -> None:
        self.doing = ""
        self.changed.emit()
        if ending.error:
            self.notice.emit(ending.error, Tone.ERROR)
        elif not ending.cancelled:
            then()
