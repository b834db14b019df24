"""Going on on the CPU when a GPU runs out of memory or its driver fails."""

import logging
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Self, TypeVar

from boxtrail.geometry import Box
from boxtrail.tracking.interface import Example, Gap, Result, Tracker
from boxtrail.video import Pixels

Answer = TypeVar("Answer")
Make = Callable[[], Tracker]


def _notice_of(error: RuntimeError) -> str:
    """torch raises RuntimeError, or a kind of it, for every failure of a device."""
    cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".")
    notice = f"The GPU failed ({cause}), so the CPU goes on."
    logging.getLogger("boxtrail").warning(notice)
    return notice


@dataclass
class _Shared:
    """Between a tracker and all its copies. After one fails, none goes back to the GPU."""

    device: str
    notice: str


class Fallback(Tracker):
    """Nothing can be read from a failed GPU, so the CPU's tracker learns the keyframes anew."""

    def __init__(self, on_gpu: Make, on_cpu: Make) -> None:
        try:
            tracker, notice = on_gpu(), ""
        except RuntimeError as error:
            tracker, notice = on_cpu(), _notice_of(error)
        self.name, self.weights, self.calibration = (
            tracker.name,
            tracker.weights,
            tracker.calibration,
        )
        self._tracker, self._shared, self._moved = (
            tracker,
            _Shared(tracker.device, notice),
            bool(notice),
        )
        self._untaught = self._remake = on_cpu
        self._latest: Example | None = None

    @property
    def device(self) -> str:
        return self._shared.device

    @property
    def notice(self) -> str:
        return self._shared.notice

    def learn(self, examples: Sequence[Example]) -> None:
        self._remake, self._latest = self._untaught, None
        self._do(lambda tracker: tracker.learn(examples))
        self._remake = partial(_taught, self._untaught, examples)

    def update(self, frame: Pixels) -> Result:
        result = self._do(lambda tracker: tracker.update(frame))
        self.view = self._tracker.view and (self._moved, self._tracker.view)
        self._latest = Example(frame, result.box) if result.seen else self._latest
        return result

    def move_to(self, example: Example) -> None:
        self._do(lambda tracker: tracker.move_to(example))
        self._latest = example

    def fork(self) -> Self:
        return self._holding(self._do(lambda tracker: tracker.fork()))

    def twins(self, first: Example, last: Example, kind: Gap) -> tuple[Self, Self]:
        one, other = map(self._holding, self._do(lambda tracker: tracker.twins(first, last, kind)))
        for side, twin in enumerate((one, other)):
            twin._remake, twin._latest = partial(_twin, self._remake, first, last, kind, side), None
        return one, other

    def steer(self, towards: Box, share: float) -> None:
        self._do(lambda tracker: tracker.steer(towards, share))

    def revisit(self, view: object) -> Result | None:
        assert isinstance(view, tuple)
        moved, own = view
        return self._do(lambda tracker: tracker.revisit(own) if moved == self._moved else None)

    def _holding(self, tracker: Tracker) -> Self:
        twin = copy(self)
        twin._tracker = tracker
        return twin

    def _do(self, work: Callable[[Tracker], Answer]) -> Answer:
        if not self._shared.notice:
            try:
                self._tracker.inspecting = self.inspecting
                return work(self._tracker)
            except RuntimeError as error:
                self._shared.notice = _notice_of(error)
        if not self._moved:
            self._tracker, self._moved = self._remake(), True
            self._shared.device = self._tracker.device
            if self._latest:
                self._tracker.move_to(self._latest)
        self._tracker.inspecting = self.inspecting
        return work(self._tracker)


def _taught(make: Make, examples: Sequence[Example]) -> Tracker:
    (tracker := make()).learn(examples)
    return tracker


def _twin(make: Make, first: Example, last: Example, kind: Gap, side: int) -> Tracker:
    return make().twins(first, last, kind)[side]
