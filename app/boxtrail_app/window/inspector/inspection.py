"""What the inspector knows of the frame on screen: from a live run, or by replaying a past one."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from boxtrail.assist.replay import Replayer, Trial
from boxtrail.assist.trace import Trace
from boxtrail.batching import in_batches
from boxtrail.document.entry import Entry
from boxtrail.document.run import Run
from boxtrail.errors import BoxtrailError
from boxtrail.tracking.interface import Insight, Result
from boxtrail.video.base import no_progress
from boxtrail_app.window.session import Session
from boxtrail_app.window.worker import Ending, Worker

KEPT_RUNS = 3
SETTLE_MS = 120
"""Scrubbing starts no replay until the playhead has rested this long."""
News = dict[int, Result]


def _replay(replayer: Replayer, trial: Trial, frame: int, send: Callable[[News], None]) -> None:
    for batch in in_batches(replayer.up_to(trial, frame, no_progress)):
        send(dict(batch))


class Inspection(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session, self.active = session, False
        self.pinned: int | None = None
        """A run to look at wherever it passed, even if later runs replaced its boxes."""
        self.replayed: float | None = None
        """The share of a replay in progress that is done."""
        self._held = False
        self._traces: dict[int, Trace] = {}
        self._failures: dict[int, str] = {}
        self._replayer, self._worker = Replayer(session.video.reopen()), Worker(self)
        self._goal: tuple[int, int] | None = None
        self._timer = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._timer.timeout.connect(self._seek)
        session.runs.tracked.connect(self._hear_live)
        session.runs.chosen.connect(self._failures.clear)
        for signal in (
            session.playhead.shown,
            session.edited,
            session.selected,
            session.runs.changed,
        ):
            signal.connect(self._moved)

    @property
    def frame(self) -> int:
        return self.session.playhead.frame

    def runs_here(self) -> list[Run]:
        """Those that were to track this frame, the latest first."""
        runs = reversed(self.session.project.runs.values())
        return [
            run for run in runs if run.track == self.session.track.id and run.leg_with(self.frame)
        ]

    @property
    def run(self) -> Run | None:
        entry, runs = self.session.entry, self.session.project.runs
        if self.pinned and runs[self.pinned].leg_with(self.frame):
            return runs[self.pinned]
        if entry and entry.is_mark:  # Most likely a correction: show what went wrong there.
            return next(iter(self.runs_here()), None)
        return runs.get(entry.run or 0) if entry else None

    @property
    def trace(self) -> Trace:
        return self._traces.get(run.id if (run := self.run) else 0) or Trace()

    @property
    def insight(self) -> Insight | None:
        return self.trace.insights.get(self.frame) if self.active else None

    @property
    def failure(self) -> str | None:
        return self._failures.get(run.id) if (run := self.run) else None

    def history(self, frames: range) -> dict[int, Result | Entry]:
        """What the run gave on these frames, as far as the track or a replay tells."""
        run, results, entries = self.run, self.trace.results, self.session.track.entries
        stored = {f: e for f in frames if run and (e := entries.get(f)) and e.run == run.id}
        return {f: found for f in frames if (found := results.get(f) or stored.get(f))}

    def activate(self, active: bool) -> None:
        self.active = active
        self.session.runs.inspect(active)
        self._failures.clear()
        self._worker.cancel()
        self._timer.start()
        self.changed.emit()

    def hold(self, held: bool) -> None:
        """Start no replay while other work needs the processor."""
        if held != self._held:
            self._held = held
            self._moved()

    def pin(self, run: int | None) -> None:
        self.pinned = run
        self._moved()

    def close(self) -> None:
        self.active = False
        self._worker.finish()
        self._replayer.close()

    def _moved(self, *_: object) -> None:
        if self.active:
            if not (self._timer.isActive() and self.session.playhead.playing):
                self._timer.start()
            self.changed.emit()

    def _seek(self) -> None:
        """A live run has the processor to itself."""
        run, frame, runs = self.run, self.frame, self.session.runs
        wanted = self.active and not (self._held or runs.request or self.insight or self.failure)
        if self._worker.busy:
            if not (run and wanted and self._goal == (run.id, frame)):
                self._worker.cancel()  # Its end brings us back here.
        elif run and wanted:
            try:
                trial = Trial.replaying(run, frame, runs.choice)
            except BoxtrailError as error:
                self._end(run.id, Ending(error=str(error)))
                return
            self._goal, self.replayed = (run.id, frame), 0.0
            work = partial(_replay, self._replayer, trial, frame)
            hear = partial(self._hear_replay, run.id, trial.frames[: trial.frames.index(frame) + 1])
            self._worker.submit(work, hear, partial(self._end, run.id))
            self.changed.emit()

    def _trace_of(self, run: int) -> Trace:
        self._traces[run] = self._traces.pop(run, Trace())
        if len(self._traces) > KEPT_RUNS:
            del self._traces[next(iter(self._traces))]
        return self._traces[run]

    def _hear_live(self, run: int, results: News) -> None:
        if self.active:
            self._worker.cancel()
            for frame, result in results.items():
                self._trace_of(run).add(frame, result)

    def _hear_replay(self, run: int, frames: range, results: News) -> None:
        for frame, result in results.items():
            # In a filled gap the stored score may be the other pass's.
            leg = self.session.project.runs[run].leg_with(frame)
            entry = None if leg and leg.far else self.session.track.entries.get(frame)
            self._trace_of(run).add(frame, result, entry if entry and entry.run == run else None)
            self.replayed = (frames.index(frame) + 1) / len(frames)
        self.changed.emit()

    def _end(self, run: int, ending: Ending) -> None:
        if ending.error:
            self._failures[run] = ending.error
        self.replayed = None
        self._seek()
        self.changed.emit()
