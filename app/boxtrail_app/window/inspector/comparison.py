"""Two trackers run in step from one keyframe. The annotations stay as they are."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from statistics import fmean

from PySide6.QtCore import QObject, Signal

from boxtrail.assist.replay import Trial
from boxtrail.assist.runner import Runner
from boxtrail.assist.trace import columns
from boxtrail.batching import in_batches
from boxtrail.geometry import iou
from boxtrail.tracking.interface import Result
from boxtrail.tracking.registry import Choice
from boxtrail.video import Pixels, Video
from boxtrail_app.window.session import Session
from boxtrail_app.window.worker import Ending, Worker

Pairs = dict[int, tuple[Result, Result]]
News = tuple[Pairs, Pixels | None]


def _compare(video: Video, trials: Sequence[Trial], send: Callable[[News], None]) -> None:
    with ExitStack() as stack:
        runners = [Runner(stack.enter_context(video.reopen())) for _ in trials]
        first, second = (
            stack.enter_context(closing(trial.results(runner, lambda _: send(({}, None)))))
            for trial, runner in zip(trials, runners, strict=True)
        )
        for batch in in_batches(zip(first, second, strict=True)):
            (_, picture, _), _ = batch[-1]
            send(({frame: (a, b) for (frame, _, a), (_, _, b) in batch}, picture))


class Comparison(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session, self._worker = session, Worker(self)
        self.pairs: Pairs = {}
        self.frames = range(len(session.video))
        self.error: str | None = None
        self._following = False
        session.playhead.steered.connect(self._let_go)

    @property
    def running(self) -> bool:
        return self._worker.busy

    def start(self, choices: Sequence[Choice]) -> None:
        session, length = self.session, len(self.session.video)
        trials = [
            Trial.from_keyframe(session.track, session.playhead.frame, length, choice)
            for choice in choices
        ]
        self.pairs, self.frames, self.error, self._following = {}, trials[0].frames, None, True
        self._worker.submit(partial(_compare, session.video, trials), self._hear, self._end)
        self.changed.emit()

    def stop(self) -> None:
        self._worker.cancel()

    def clear(self) -> None:
        self._worker.abandon()
        self.pairs, self.error = {}, None
        self.changed.emit()

    def close(self) -> None:
        self._following = False
        self._worker.finish()

    def summary(self, side: int) -> str:
        """Mean figures of one side, and how well it meets the track's own boxes."""
        results = {frame: pair[side] for frame, pair in self.pairs.items()}
        if not results:
            return ""
        parts = [f"Mean score {fmean(r.confidence for r in results.values()):.2f}"]
        for name in {"diversity", "continuity"} & next(iter(results.values())).measures.keys():
            parts.append(f"{name} {fmean(r.measures[name] for r in results.values()):.2f}")
        entries = self.session.track.entries
        labels = {f: e.box for f in results if (e := entries.get(f)) and not e.absent}
        if labels:
            overlap = fmean(iou(results[frame].box, box) for frame, box in labels.items())
            parts.append(f"IoU with your track {overlap:.2f}")
        return "  ·  ".join(parts)

    def rows(self, titles: Sequence[str]) -> list[dict[str, object]]:
        return [
            {"frame": frame, "side": side, "tracker": title, "iou_a_b": iou(a.box, b.box)}
            | dict(columns(result))
            for frame, (a, b) in self.pairs.items()
            for side, title, result in zip("AB", titles, (a, b), strict=True)
        ]

    def _let_go(self) -> None:
        self._following = False

    def _hear(self, news: News) -> None:
        pairs, picture = news
        self.pairs |= pairs
        if picture is not None and self._following and not self.session.runs.request:
            self.session.playhead.show(max(pairs), picture)
        self.changed.emit()

    def _end(self, ending: Ending) -> None:
        self.error = ending.error
        self.changed.emit()
