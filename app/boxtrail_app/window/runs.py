"""Runs in the window: one at a time in a worker, applied to the project in batches."""

import gc
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject, Signal

from boxtrail.assist.follow import Pause, Step
from boxtrail.assist.plan import Plan
from boxtrail.assist.repairs import plan_repairs
from boxtrail.assist.runner import Runner
from boxtrail.assist.together import Report, with_results
from boxtrail.document.project import Project, UndoStep
from boxtrail.errors import BoxtrailError
from boxtrail.tracking.registry import Choice
from boxtrail.video import Video
from boxtrail_app.window.run_work import Batch, Loaded, News, Request, carry_out, preload
from boxtrail_app.window.worker import Ending, Worker


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    pauses: dict[int, Pause]  # by track
    filled: bool  # The user had asked for gaps to be filled.


class Runs(QObject):
    changed = Signal()
    chosen = Signal()
    refused = Signal(str)  # why weights that the user has just given cannot be loaded
    warned = Signal(str)
    tracked = Signal(int, object)  # the watched object's run, and its new results by frame
    advanced = Signal(object)  # a Step, once every object's box on its frame is in the project
    ended = Signal(object)  # an Outcome

    def __init__(self, project: Project, video: Video, choice: Choice, parent: QObject) -> None:
        super().__init__(parent)
        self._project, self._runner, self._worker = project, Runner(video), Worker(self)
        self.choice = choice
        self.request: Request | None = None
        """The run in progress."""
        self.left: dict[int, Plan] = {}
        """By track, what it has yet to do."""
        self.pauses: dict[int, Pause] = {}
        self.device: str | None = None
        """Known once the model is loaded."""
        self.download: float | None = None
        self.batch: Batch | None = None
        self.taking = False
        """A batch is being applied. `changed` follows, so a view may wait for that."""
        self._undo: UndoStep | None = None
        self._repaired: list[Plan] = []
        self._latest: Step | None = None

    @property
    def has_undo_step(self) -> bool:
        return self._undo is not None

    def choose(self, choice: Choice) -> None:
        """Load the model ahead of the first run. Only new weights' failure is told at once."""
        new = (choice.weights, choice.heads) != (self.choice.weights, self.choice.heads)
        self.choice = choice
        self.chosen.emit()

        def loaded(ending: Ending) -> None:
            self._idle()
            if ending.error and new:
                self.refused.emit(ending.error)

        if not self.request:
            self._worker.submit(partial(preload, choice), self._hear, loaded)

    def inspect(self, inspecting: bool) -> None:
        """Have the watched object's results carry insights, from the next frame on."""
        self._runner.inspecting = inspecting

    def watch(self, track: int) -> None:
        self._runner.watched = track

    def start(self, plans: Iterable[Plan], joining: UndoStep | None = None) -> None:
        """Other objects of a run in progress go on too. Results join the undo step `joining`."""
        self.left |= {plan.track: plan for plan in plans}
        self.pauses = {n: pause for n, pause in self.pauses.items() if n not in self.left}
        runs = dict(zip(self._project.new_run_ids(len(self.left)), self.left.values(), strict=True))
        self.request = Request(runs, self._project.document, self.choice)
        self._undo, self.batch, self._latest = joining, None, None
        self._worker.submit(partial(carry_out, self._runner, self.request), self._hear, self._end)
        self.changed.emit()

    def repairs(self, numbers: Iterable[int]) -> list[Plan]:
        """For those of these tracks that await one."""
        tracks = filter(None, map(self._project.document.tracks.get, numbers))
        return [plan for track in tracks if not track.locked and (plan := plan_repairs(track))]

    def stop(self) -> None:
        """Stop, and keep the results."""
        if self.request:
            self._worker.cancel()

    def drop(self, numbers: Iterable[int]) -> None:
        """Stop for these tracks at once: their results that are still under way are dropped."""
        if not self.request:
            return
        gone, under_way = set(numbers), bool(self.left)
        self.request.dropped.update(gone)
        self.left = {n: plan for n, plan in self.left.items() if n not in gone}
        self.pauses = {n: pause for n, pause in self.pauses.items() if n not in gone}
        if under_way and not self.left:
            self.abandon()

    def abandon(self) -> None:
        """The same for all."""
        if self.request:
            self._worker.abandon()
            self.pauses = {}
            self._end(Ending(cancelled=True))

    def close(self) -> None:
        self._worker.finish()
        self._runner.video.close()

    def _hear(self, news: News) -> None:
        self.download = news if isinstance(news, float) else None
        try:
            if isinstance(news, Loaded):
                if self.device is None:
                    gc.freeze()  # A full collection of torch's objects would stall the window.
                self.device = news.device
                if news.notice:
                    self.warned.emit(news.notice)
                self._project.add_runs(news.runs)
            elif isinstance(news, Batch) and self.request:
                self.batch, self.taking = news, True
                self._take([r for r in news.reports if r.left.track in self.left], self.request)
        except BoxtrailError as error:
            self._worker.abandon()
            self._end(Ending(error=str(error)))
        finally:
            self.taking = False
        self.changed.emit()

    def _take(self, reports: list[Report], request: Request) -> None:
        project, shown = self._project, None
        if (document := with_results(project.document, reports)) is not project.document:
            self._undo = project.edit(
                "Fill gaps" if request.filling else "Track", document, self._undo
            )
        for run, step, left in reports:
            self.left[left.track] = left
            if not left.legs:
                del self.left[left.track]
            if step.pause:
                self.pauses[left.track] = step.pause
            if step.result and left.track == self._runner.watched:
                self.tracked.emit(run, {step.frame: step.result})
            if step.entries and step.picture is not None:
                # With many objects, a frame is whole only once another has begun.
                whole = self._latest if self._latest and self._latest.frame != step.frame else shown
                shown, self._latest = step if len(self.left) <= 1 else whole, step
        if shown:
            self.advanced.emit(shown)

    def _end(self, ending: Ending) -> None:
        plans, self.left = self.request.plans.values() if self.request else (), {}
        filled = bool(self.request and self.request.filling)
        # Repairs that were interrupted earlier come next, for as long as they make headway.
        if ending == Ending():
            repairs = self.repairs(plan.track for plan in plans if plan.track not in self.pauses)
            if repairs and _frames_of(repairs) != _frames_of(self._repaired):
                self._repaired = repairs
                self.start(repairs, self._undo)
                return
        pauses, self.pauses, self._repaired = self.pauses, {}, []
        self._idle()
        self.ended.emit(Outcome(ending, pauses, filled))

    def _idle(self) -> None:
        self.request, self.download = None, None
        self.changed.emit()


def _frames_of(plans: list[Plan]) -> list[tuple[int, range]]:
    return [(plan.track, leg.frames) for plan in plans for leg in plan.legs]
