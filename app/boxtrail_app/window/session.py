"""One open video, and everything that the user can do to it. It has no widgets."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec

from PySide6.QtCore import QObject, QTimer, Signal

from boxtrail.assist.follow import Step
from boxtrail.assist.line import interpolate, was_line
from boxtrail.assist.plan import TO_THE_END, gaps, plan_repairs, plan_tracking
from boxtrail.assist.review import Doubts
from boxtrail.document import edits
from boxtrail.document.project import UndoStep
from boxtrail.document.track import Change, Entry, Track
from boxtrail.errors import BoxtrailError
from boxtrail.files import refuse_inputs
from boxtrail.formats import Format, export_track, import_boxes
from boxtrail.geometry import Box, checked_box
from boxtrail.tracking.registry import Choice
from boxtrail_app.window.banner import Tone
from boxtrail_app.window.opening import Opened
from boxtrail_app.window.playhead import Playhead
from boxtrail_app.window.runs import Outcome, Runs
from boxtrail_app.window.verdict import verdict

P = ParamSpec("P")
RANKING_MS = 200


def command(
    method: Callable[Concatenate["Session", P], None],
) -> Callable[Concatenate["Session", P], None]:
    """Something that the user asked for: it clears the last notice, and tells of its failure."""

    @wraps(method)
    def told(session: "Session", /, *args: P.args, **kwargs: P.kwargs) -> None:
        if session.playhead.held:
            return  # A key pressed in the middle of a drag.
        session.notice.emit("", Tone.NEWS)
        try:
            method(session, *args, **kwargs)
        except BoxtrailError as error:
            session.notice.emit(str(error), Tone.ERROR)

    return told


class Session(QObject):
    edited = Signal(object)  # a Change
    ranked = Signal()  # `stretches` is new
    notice = Signal(str, object)  # text, or nothing to clear it, and a Tone

    def __init__(self, opened: Opened, choice: Choice, parent: QObject) -> None:
        super().__init__(parent)
        self.path, self.video, self.project, frame, picture = opened
        self.playhead = Playhead(self.video, frame, picture, self)
        self.runs = Runs(self.project, self.video.reopen(), choice, self)
        self.following = False
        """The picture goes along with the run, until the user moves the playhead."""
        self._direction = 1
        self._waiting_export: tuple[Path, Format] | None = None
        self.reach = TO_THE_END
        self.doubts = Doubts(self.track, len(self.video))
        self.stretches = self.doubts.stretches()
        self._ranking = QTimer(self, singleShot=True, interval=RANKING_MS)
        self._ranking.timeout.connect(self.rank)
        self.project.listeners.append(self._changed)
        self.playhead.steered.connect(self._let_go)
        for failed in (self.playhead.failed, self.runs.refused):
            failed.connect(lambda text: self.notice.emit(text, Tone.ERROR))
        self.runs.advanced.connect(self._run_advanced)
        self.runs.ended.connect(self._run_ended)

    @property
    def track(self) -> Track:
        return self.project.track

    @property
    def entry(self) -> Entry | None:
        """What the track holds on the frame that is on screen, where that has a box."""
        frame = self.playhead.frame
        return None if self.track.is_outside(frame) else self.track.entries.get(frame)

    def edit(self, name: str, change: Change) -> UndoStep:
        """It ends the run in progress."""
        self.runs.abandon()
        return self.project.edit(name, change)

    def rank(self) -> None:
        """Bring `stretches` up to date. After an edit that happens soon by itself."""
        self._ranking.stop()
        self.stretches = self.doubts.stretches()
        self.ranked.emit()

    @command
    def draw(self, box: Box) -> None:
        """Make a keyframe. Gaps beside it that hold boxes are redone, and tracking resumes."""
        track, frame, length = self.track, self.playhead.frame, len(self.video)
        change = edits.draw(track, frame, checked_box(box, self.video.size), length)
        export, unfilled, onward = self._waiting_export, self.runs.unfilled(), self._onward(frame)
        step = self.edit("Draw box", change)
        if track.stale:
            step.name = "Correct box"
        if (plan := plan_repairs(track)) and (lines := list(filter(was_line, plan.legs))):
            self.project.edit(step.name, interpolate(track, lines), step)
        waiting = [gap for gap in gaps(track) if gap.frames[0] in unfilled] if unfilled else []
        if plan := plan_repairs(track, onward, waiting):
            self.following = bool(onward)
            self.runs.start(plan, step)
            if export:
                self.export_file(*export)

    @command
    def confirm(self) -> None:
        if self.entry and not self.entry.is_mark:
            self.edit("Make keyframe", edits.confirm(self.track, self.playhead.frame))

    @command
    def mark_outside(self) -> None:
        frame = self.playhead.frame
        if not self.track.is_outside(frame):
            self.edit("Mark outside", edits.mark_outside(self.track, frame, len(self.video)))
        elif (mark := self.track.next_mark(frame + 1, -1)) is not None:
            self.edit("Remove outside mark", edits.erase(self.track, mark, len(self.video)))

    @command
    def erase(self, onward: bool) -> None:
        """This frame's box and, with `onward`, the machine boxes up to the next mark."""
        change = edits.erase(self.track, self.playhead.frame, len(self.video), onward)
        if change.entries:
            self.edit("Delete boxes" if onward else "Delete box", change)

    @command
    def follow(self, direction: int) -> None:
        """Start a run; during one, go back to watching it."""
        self.following = True
        if not self.runs.request:
            self._direction = direction
            frame, length = self.playhead.wanted, len(self.video)
            self.runs.start(plan_tracking(self.track, frame, direction, length, reach=self.reach))

    @command
    def undo(self) -> None:
        """A run in progress is cancelled and taken back, even if it has no result yet."""
        fresh = self.runs.request is not None and not self.runs.has_undo_step
        self.runs.abandon()
        if not fresh:
            self.project.undo()

    @command
    def redo(self) -> None:
        if self.project.redo_steps:
            self.runs.abandon()
            self.project.redo()

    def visit_mark(self, direction: int) -> None:
        mark = self.track.next_mark(self.playhead.wanted, direction)
        if mark is not None:
            self.playhead.seek(mark)

    @command
    def import_file(self, path: Path, form: Format) -> None:
        boxes = import_boxes(path, form, self.video)
        self.edit("Import", edits.replace_all(self.track, boxes))
        self.notice.emit(f"Imported {len(boxes)} keyframes from {path.name}.", Tone.NEWS)

    @command
    def export_file(self, path: Path, form: Format) -> None:
        """Waits for a run in progress, and for stale boxes to be repaired."""
        refuse_inputs(path, filter(None, [self.project.path]))
        if not self.runs.request and (plan := plan_repairs(self.track)):
            self.runs.start(plan)
        if self.runs.request:
            self._waiting_export = path, form
            self.notice.emit(f"{path.name} will be written when this run ends.", Tone.NEWS)
        else:
            self.notice.emit(export_track(self.track, path, form, self.video), Tone.NEWS)

    def close(self) -> None:
        self.following, self._waiting_export = False, None
        self.runs.close()
        self.rank()
        self.playhead.close()
        self.project.close()
        unused = not (self.track.entries or self.project.undo_steps or self.project.redo_steps)
        if unused and self.project.path and self.project.path != self.path:
            self.project.path.unlink(missing_ok=True)  # Looking at a video leaves no file behind.

    def _onward(self, frame: int) -> range:
        """Where tracking goes on after a new box: past the last keyframe only if it was there."""
        track, step, length = self.track, self._direction, len(self.video)
        if track.next_anchor(frame, step) is not None:
            return range(0)
        legs = self.runs.request.plan.legs if self.runs.request else ()
        origin = track.next_mark(frame + step, -step)
        beyond = () if origin is None else range(origin + step, length if step > 0 else -1, step)
        if any(not (leg.far or leg.patient) for leg in legs) or any(
            f in track.entries for f in beyond
        ):
            return self.reach.span(track, frame, step, length)
        return range(0)

    def _changed(self, change: Change) -> None:
        self.doubts.take(change.entries)
        if not self._ranking.isActive():
            self._ranking.start()
        self.edited.emit(change)

    def _let_go(self) -> None:
        self.following = False

    def _run_advanced(self, step: Step) -> None:
        if self.following and step.entries and step.picture is not None:
            self.playhead.show(step.frame, step.picture)

    def _run_ended(self, outcome: Outcome) -> None:
        export, self._waiting_export = self._waiting_export, None
        self.rank()
        lines, tone = verdict(outcome, self.stretches)
        if outcome.pause and self.following and not outcome.ending.error:
            self.playhead.seek(outcome.pause.frame)
        if export and (outcome.ending.error or outcome.ending.cancelled):
            lines.append(f"{export[0].name} was not written, as the run did not finish.")
        elif export:
            try:
                tone = tone if lines else Tone.NEWS
                lines.append(export_track(self.track, *export, self.video))
            except BoxtrailError as failure:
                lines, tone = [*lines, str(failure)], Tone.ERROR
        if lines:
            self.notice.emit(" ".join(lines), tone)
