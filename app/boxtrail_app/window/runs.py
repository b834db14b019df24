"""Runs in the window: one at a time in a worker, applied to the project in batches."""

import gc
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from boxtrail.assist.follow import Pause, Step
from boxtrail.assist.plan import Plan, plan_repairs
from boxtrail.assist.replay import record
from boxtrail.assist.runner import Request, Runner
from boxtrail.document import edits
from boxtrail.document.project import Project, UndoStep
from boxtrail.document.track import Entry, Run
from boxtrail.errors import BoxtrailError
from boxtrail.tracking.interface import Result
from boxtrail.tracking.registry import Choice
from boxtrail.video import Video
from boxtrail_app.window.worker import Ending, Worker

BATCH_SECONDS = 1 / 20
"""Painting takes processor time from the tracker, so not every frame is shown."""


@dataclass(frozen=True)
class Loaded:
    device: str
    run: Run | None


@dataclass(frozen=True)
class Batch:
    entries: dict[int, Entry]
    results: dict[int, Result]
    done: list[range]
    last: Step
    frames: int  # tracked so far in this run
    rate: float | None  # frames a second


@dataclass(frozen=True)
class Outcome:
    ending: Ending
    pause: Pause | None
    filled: bool  # The user had asked for gaps to be filled.


News = float | Loaded | Batch  # A float is the share of the weights that is downloaded.


Item = TypeVar("Item")


def in_batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    """The first item at once, and then whatever each `BATCH_SECONDS` brings."""
    waiting: list[Item] = []
    sent_at = 0.0
    for item in items:
        waiting.append(item)
        if (now := time.perf_counter()) - sent_at >= BATCH_SECONDS:
            yield waiting
            waiting, sent_at = [], now
    if waiting:
        yield waiting


def _preload(choice: Choice, send: Callable[[News], None]) -> None:
    send(Loaded(choice.load(send).device, None))


def _track(runner: Runner, request: Request, send: Callable[[News], None]) -> None:
    tracker = request.choice.load(send)
    send(Loaded(tracker.device, record(request.id, request.plan, request.choice, tracker)))
    waiting: list[Step] = []
    first, sent_at, frames = 0.0, 0.0, 0

    def flush() -> None:
        steps, waiting[:] = waiting[:], []
        entries = {frame: entry for step in steps for frame, entry in step.entries.items()}
        rate = (frames - 1) / (time.perf_counter() - first) if frames > 1 else None
        results = {step.frame: step.result for step in steps if step.result}
        send(Batch(entries, results, [step.done for step in steps], steps[-1], frames, rate))

    try:
        with closing(runner.run(request, tracker)) as steps:
            for step in steps:
                frames += step.picture is not None
                waiting.append(step)
                now = time.perf_counter()
                first = first or now
                if now - sent_at >= BATCH_SECONDS:
                    sent_at = now
                    flush()
    finally:
        if waiting:  # Also after a failure: what was tracked before it is kept.
            flush()


class Runs(QObject):
    changed = Signal()
    chosen = Signal()
    refused = Signal(str)  # why weights that the user has just given cannot be loaded
    tracked = Signal(int, object)  # a run's id, and its new results by frame
    advanced = Signal(object)  # a Step, once its boxes are in the project
    ended = Signal(object)  # an Outcome

    def __init__(self, project: Project, video: Video, choice: Choice, parent: QObject) -> None:
        super().__init__(parent)
        self._project, self._runner, self._worker = project, Runner(video), Worker(self)
        self.choice = choice
        self.request: Request | None = None
        """The run in progress."""
        self.device: str | None = None
        """Known once the model is loaded."""
        self.download: float | None = None
        self.batch: Batch | None = None
        self._undo: UndoStep | None = None
        self._left_over: tuple[range, ...] = ()
        self._done: set[range] = set()

    @property
    def has_undo_step(self) -> bool:
        return self._undo is not None

    def unfilled(self) -> set[int]:
        """The frames that a fill in progress has yet to give."""
        legs = self.request.plan.legs if self.request and self.request.plan.filling else ()
        return {frame for leg in legs if leg.frames not in self._done for frame in leg.frames}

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
            self._worker.submit(partial(_preload, choice), self._hear, loaded)

    def inspect(self, inspecting: bool) -> None:
        """Have results carry insights, from the next frame on."""
        self._runner.inspecting = inspecting

    def start(self, plan: Plan, joining: UndoStep | None = None) -> None:
        """Supersedes a run in progress. Its results join the undo step `joining`."""
        self.request = Request(self._project.new_run_id(), plan, self.choice)
        self._undo, self.batch, self._done = joining, None, set()
        self._worker.submit(partial(_track, self._runner, self.request), self._hear, self._end)
        self.changed.emit()

    def stop(self) -> None:
        """Stop, and keep the results."""
        if self.request:
            self._worker.cancel()

    def abandon(self) -> None:
        """Stop at once: results that are still under way are dropped."""
        if self.request:
            self._worker.abandon()
            self._end(Ending(cancelled=True))

    def close(self) -> None:
        self._worker.finish()
        self._runner.video.close()

    def _hear(self, news: News) -> None:
        try:
            self._take(news)
        except BoxtrailError as error:
            self._worker.abandon()
            self._end(Ending(error=str(error)))
        self.changed.emit()

    def _take(self, news: News) -> None:
        self.download = news if isinstance(news, float) else None
        if isinstance(news, Loaded):
            if self.device is None:
                gc.freeze()  # A full collection of torch's objects would stall the window.
            self.device = news.device
            if news.run:
                self._project.add_run(news.run)
        elif isinstance(news, Batch) and self.request:
            if news.entries:
                change = edits.take_results(self._project.track, news.entries, news.done)
                name = "Fill gaps" if self.request.plan.filling else "Track"
                self._undo = self._project.edit(name, change, self._undo)
                self._done.update(news.done)
            self.batch = news
            self.tracked.emit(self.request.id, news.results)
            self.advanced.emit(news.last)

    def _end(self, ending: Ending) -> None:
        pause = self.batch.last.pause if self.batch else None
        track, filled = self._project.track, bool(self.request and self.request.plan.filling)
        # Repairs that were interrupted earlier come next, for as long as they make headway.
        if ending == Ending() and not pause and track.stale != self._left_over:
            self._left_over = track.stale
            if plan := plan_repairs(track):
                self.start(plan, self._undo)
                return
        self._left_over = ()
        self._idle()
        self.ended.emit(Outcome(ending, pause, filled))

    def _idle(self) -> None:
        self.request, self.download = None, None
        self.changed.emit()
