"""Opening what the user names: a video, a project or a review list."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from boxtrail.errors import UnlinkedError
from boxtrail_app.window import opening
from boxtrail_app.window.review.tour import Listing, read_listing
from boxtrail_app.window.worker import Ending, Worker

News = opening.News | Listing


class Opener(QObject):
    advanced = Signal(str, float)  # what it is doing, and the share that is done
    previewed = Signal(object)  # a Picture
    opened = Signal(object)  # an Opened
    listed = Signal(object, object)  # a review list's Path, and its Listing
    unlinked = Signal(object)  # an UnlinkedError
    ended = Signal(str)  # with an error, or with nothing

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = Worker(self)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def open(self, path: Path, frame: int, recent: list[Path]) -> None:
        self._start(path, partial(opening.open_work, path, frame, recent))

    def open_list(self, path: Path, projects: list[Path]) -> None:
        self._start(path, partial(read_listing, projects))

    def relink(self, project: Path, video: Path) -> None:
        self._start(video, partial(opening.relink_work, project, video))

    def abandon(self) -> None:
        self._worker.abandon()
        self.ended.emit("")

    def close(self) -> None:
        self._worker.abandon()
        self._worker.finish()

    def _start(self, path: Path, work: Callable[[Callable[[News], None]], None]) -> None:
        self._worker.submit(work, partial(self._hear, path), self._end)
        self._hear(path, 0.0)

    def _hear(self, path: Path, news: News) -> None:
        if isinstance(news, opening.Opened):
            self.opened.emit(news)
        elif isinstance(news, opening.FirstFrame):
            self.previewed.emit(news.picture)
        elif isinstance(news, Listing):
            self.listed.emit(path, news)
        elif isinstance(news, UnlinkedError):
            self.unlinked.emit(news)
        else:
            self.advanced.emit(f"Opening {path.name}…", news)

    def _end(self, ending: Ending) -> None:
        self.ended.emit(ending.error or "")
