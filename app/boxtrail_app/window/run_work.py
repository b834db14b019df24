"""What a run's worker thread does, and the news that it sends."""

import time
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field

from boxtrail.assist.others import with_others
from boxtrail.assist.plan import Plan
from boxtrail.assist.replay import record
from boxtrail.assist.runner import Runner
from boxtrail.assist.together import Report, run_together
from boxtrail.batching import in_batches
from boxtrail.document.document import Document
from boxtrail.document.run import Run
from boxtrail.tracking.registry import Choice


@dataclass(frozen=True)
class Request:
    plans: Mapping[int, Plan]  # by their runs' ids
    document: Document
    choice: Choice
    dropped: set[int] = field(default_factory=set)
    """The tracks that the window has taken out of it since."""

    @property
    def filling(self) -> bool:
        return any(plan.filling for plan in self.plans.values())


@dataclass(frozen=True)
class Loaded:
    device: str
    runs: list[Run]
    notice: str = ""


@dataclass(frozen=True)
class Batch:
    reports: list[Report]
    frames: int  # tracked so far in this run, of all objects
    share: float
    rate: float | None  # of those frames, a second


News = float | Loaded | Batch  # A float is the share of the weights that is downloaded.


def preload(choice: Choice, send: Callable[[News], None]) -> None:
    send(Loaded(choice.load(send).device, []))


def carry_out(runner: Runner, request: Request, send: Callable[[News], None]) -> None:
    choice, tracker = request.choice, request.choice.load(send)
    shown_others = with_others(request.plans.values(), request.document)
    plans = dict(zip(request.plans, shown_others, strict=True))
    send(Loaded(tracker.device, record(plans, choice, tracker)))
    noticed = False
    first, frames, total = 0.0, 0, sum(plan.frames for plan in plans.values())
    with closing(run_together(runner, plans, tracker, request.dropped)) as reports:
        for batch in in_batches(reports):
            if tracker.notice and not noticed:
                send(Loaded(tracker.device, [], tracker.notice))
                noticed = True
            frames += sum(step.picture is not None for _, step, _ in batch)
            now = time.perf_counter()
            rate, first = (frames - 1) / (now - first) if first else None, first or now
            send(Batch(batch, frames, frames / total, rate))
