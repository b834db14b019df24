"""Going through doubtful stretches, worst first: one video's, or a whole data set's."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from boxtrail.assist.review import Stretch, suggestion
from boxtrail.batch.review_list import stretches_in, worst_first
from boxtrail.errors import BoxtrailError
from boxtrail_app.window.banner import Tone
from boxtrail_app.window.session import Session

Item = tuple[Path, Stretch]  # a project, and a stretch in it


class Listing(NamedTuple):
    by_project: dict[Path, list[Stretch]]
    problems: list[str]

    def verdict(self) -> tuple[str, Tone]:
        if self.problems:
            return f"Clips left out: {len(self.problems)}. {self.problems[0]}", Tone.WARNING
        return "" if any(self.by_project.values()) else "Nothing is left to check.", Tone.NEWS


def read_listing(projects: list[Path], send: Callable[[float | Listing], None]) -> None:
    """Sends the progress, then the result."""
    listing = Listing({}, [])
    for done, project in enumerate(projects):
        send(done / len(projects))
        try:
            listing.by_project[project] = stretches_in(project)
        except BoxtrailError as error:
            listing.problems.append(str(error))
    send(listing)


class Tour(QObject):
    changed = Signal()
    leaving = Signal(object, int)  # for another project, at a frame

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.items: list[Item] = []
        self.session: Session | None = None
        self._set: dict[Path, list[Stretch]] = {}
        self._visited: tuple[int, Item] | None = None

    @property
    def spans_clips(self) -> bool:
        return bool(self._set)

    def rank_among(self, worst: int) -> int | None:
        """Of the selected object's stretch on this frame, if it is among so many of the worst."""
        if not self.session:
            return None
        frame, track = self.session.playhead.wanted, self.session.track.id
        for at, (path, stretch) in enumerate(self.items[:worst]):
            if stretch.track == track and frame in stretch.frames and path == self._here:
                return at
        return None

    @property
    def _here(self) -> Path:
        return (self.session and self.session.project.path) or Path()

    def start(self, listing: Listing) -> None:
        self._set, self._visited = listing.by_project, None
        self.items = worst_first(self._set)
        self.changed.emit()

    def attend(self, session: Session | None) -> None:
        """Opening a video that is not of the data set ends its review."""
        self.session = session
        if session:
            session.ranked.connect(self._refresh)
            if self._here not in self._set:
                self._set, self._visited = {}, None
            elif self._visited and self._visited[1][0] == self._here:
                session.select(self._visited[1][1].track)
            self._refresh()

    def visit(self, rank: int) -> None:
        self._visited = rank, self.items[rank]
        project, stretch = self.items[rank]
        if self.session and project == self._here:
            self.session.select(stretch.track)
            self.session.playhead.seek(stretch.frame)
        else:
            self.leaving.emit(project, stretch.frame)

    def step(self, direction: int) -> None:
        """To the worst stretch first, and from there along the list."""
        if not self.session:
            return
        self.session.rank()
        self.session.notice.emit("", Tone.NEWS)
        if self.items:
            rank, item = self._visited or (0, None)
            if item in self.items:
                rank = self.items.index(item) + direction
            elif item:
                # A stretch that was checked leaves its place to the next. A new box changes all.
                entry = self.session.track.entries.get(item[1].frame)
                rank = rank - (direction < 0) if entry and entry.checked else 0
            self.visit(rank % len(self.items))
        elif best := suggestion(self.session.track):
            self.session.playhead.seek(best.frame)
            self.session.notice.emit(
                "Nothing is doubtful. One more box helps most here.", Tone.NEWS
            )
        else:
            self.session.notice.emit("There is no machine box left to check.", Tone.NEWS)

    def _refresh(self) -> None:
        if self.session:
            here, stretches = self._here, self.session.stretches
            self._set.update({here: stretches} if self._set else {})
            self.items = worst_first(self._set) if self._set else [(here, s) for s in stretches]
            self.changed.emit()
