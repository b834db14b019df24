"""One open video: its project, what is selected, and its runs. It has no widgets."""

from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec

from PySide6.QtCore import QObject, QTimer, Signal

from boxtrail.assist.follow import Step
from boxtrail.assist.plan import TO_THE_END
from boxtrail.assist.review import Ranking
from boxtrail.document.document import Document
from boxtrail.document.entry import OUTSIDE, Entry
from boxtrail.document.project import UndoStep
from boxtrail.document.track import DEFAULT_LABEL, Track
from boxtrail.errors import BoxtrailError
from boxtrail.tracking.registry import Choice
from boxtrail_app.window.banner import Tone
from boxtrail_app.window.keys import key
from boxtrail_app.window.opening import Opened
from boxtrail_app.window.playhead import Playhead
from boxtrail_app.window.runs import Outcome, Runs
from boxtrail_app.window.transfers import Transfers
from boxtrail_app.window.verdict import verdict

P = ParamSpec("P")
RANKING_MS = 200


def command(
    action: Callable[Concatenate["Session", P], None],
) -> Callable[Concatenate["Session", P], None]:
    """Something that the user asked for: it clears the last notice, and tells of its failure."""

    @wraps(action)
    def told(session: "Session", /, *args: P.args, **kwargs: P.kwargs) -> None:
        if session.playhead.held:
            return  # A key pressed in the middle of a drag.
        session.notice.emit("", Tone.NEWS)
        try:
            action(session, *args, **kwargs)
        except BoxtrailError as error:
            session.notice.emit(str(error), Tone.ERROR)

    return told


def unlocked(track: Track) -> Track:
    if track.locked:
        raise BoxtrailError(f"{track.name} is locked. Press {key('lock')} to unlock it.")
    return track


class Session(QObject):
    edited = Signal()
    selected = Signal()  # another object, or other frames
    ranked = Signal()  # `stretches` is new
    notice = Signal(str, object)  # text, or nothing to clear it, and a Tone

    def __init__(self, opened: Opened, choice: Choice, parent: QObject) -> None:
        super().__init__(parent)
        self.path, self.video, self.project, frame, picture = opened
        self.length = len(self.video)
        self.playhead = Playhead(self.video, frame, picture, self)
        self.runs = Runs(self.project, self.video.reopen(), choice, self)
        self.transfers = Transfers(self.project, self.video, self.runs, self)
        self.following = False
        """The picture goes along with the run, until the user moves the playhead."""
        self.direction, self.reach = 1, TO_THE_END
        self.span = range(0)
        """The frames that are selected."""
        self._selected, self._label = 1, DEFAULT_LABEL
        self._seen: dict[int, tuple[int, Track, Entry | None]] = {}
        """What `here` last looked up. An edit changes few tracks, and pointing changes none."""
        self.ranking = Ranking()
        self.stretches = self.ranking.worst_first(self.document)
        self._timer = QTimer(self, singleShot=True, interval=RANKING_MS)
        self._timer.timeout.connect(self.rank)
        self.project.listeners.append(self._changed)
        self.playhead.steered.connect(self._let_go)
        for failed in (self.playhead.failed, self.runs.refused):
            failed.connect(lambda text: self.notice.emit(text, Tone.ERROR))
        self.transfers.notice.connect(self.notice)
        self.runs.advanced.connect(self._run_advanced)
        self.runs.ended.connect(self._run_ended)
        self.select(
            next((track.id for track, _ in self.here()), min(self.document.tracks, default=1))
        )

    @property
    def document(self) -> Document:
        return self.project.document

    @property
    def track(self) -> Track:
        """The selected object or, with none, the one that the next box will begin."""
        return self.document.tracks.get(self._selected) or self.new_track()

    @property
    def entry(self) -> Entry | None:
        """What it holds on the frame that is on screen, where that has a box."""
        entry = self.track.entries.get(self.playhead.frame)
        return None if entry == OUTSIDE else entry

    def new_track(self) -> Track:
        """It has the label of the last object that was selected."""
        return Track(self.document.next_id, self._label)

    def here(self) -> list[tuple[Track, Entry]]:
        """The boxes on the frame that is on screen, but for those of hidden objects."""
        frame, found = self.playhead.frame, []
        for number, track in self.document.tracks.items():
            seen = self._seen.get(number)
            if not (seen and seen[0] == frame and seen[1] is track):
                self._seen[number] = seen = frame, track, track.entries.get(frame)
            if (entry := seen[2]) and entry.box.area and not track.hidden:
                found.append((track, entry))
        return found

    def select(self, number: int) -> None:
        self._selected = number
        self._label = self.track.label
        self.runs.watch(number)
        self.selected.emit()

    def select_span(self, span: range) -> None:
        self.span = span
        self.selected.emit()

    def edit(self, name: str, new: Document | Track) -> UndoStep:
        """The run in progress lets go of the objects whose boxes this changes, or that it locks."""
        before = self.document.tracks
        step = self.project.edit(name, new)
        after = self.document.tracks
        self.runs.drop(
            number
            for number, old in before.items()
            if not (track := after.get(number)) or track.locked or track.entries is not old.entries
        )
        return step

    def rank(self) -> None:
        """Bring `stretches` up to date. After an edit that happens soon by itself."""
        self._timer.stop()
        self.stretches = self.ranking.worst_first(self.document)
        self.ranked.emit()

    def close(self) -> None:
        self.following = False
        self.transfers.close()
        self.runs.close()
        self.rank()
        self.playhead.close()
        self.project.close()
        unused = self.document == Document() and not (
            self.project.undo_steps or self.project.redo_steps
        )
        if unused and self.project.path and self.project.path != self.path:
            self.project.path.unlink(missing_ok=True)  # Looking at a video leaves no file behind.

    def _changed(self) -> None:
        self._label = self.track.label
        if not self._timer.isActive():
            self._timer.start()
        self.edited.emit()

    def _let_go(self) -> None:
        self.following = False

    def _run_advanced(self, step: Step) -> None:
        if self.following and step.picture is not None:
            self.playhead.show(step.frame, step.picture)

    def _run_ended(self, outcome: Outcome) -> None:
        self.rank()
        text, tone = verdict(outcome, self.document, self.stretches)
        if outcome.pauses and self.following and not (outcome.ending.error or self.playhead.held):
            number, pause = next(iter(outcome.pauses.items()))
            self.select(number)
            self.playhead.seek(pause.frame)
        if text:
            self.notice.emit(text, tone)
        self.transfers.run_ended(outcome.ending, text, tone)
