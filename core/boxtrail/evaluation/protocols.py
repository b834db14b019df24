"""The figures and curves of each benchmark, for any group of outcomes."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxtrail.errors import BoxtrailError
from boxtrail.evaluation.overlap import Outcome
from boxtrail.formats.regions import FAILED, STARTED

Array = NDArray[np.float64]


class Curve(NamedTuple):
    name: str
    across: str
    up: str
    xs: Array
    ys: Array
    figure: str  # the one that sums it up


class Protocol(ABC):
    restarts = False
    """The tracker starts again after a failure."""

    @abstractmethod
    def figures(self, outcomes: Sequence[Outcome]) -> dict[str, float]: ...

    @abstractmethod
    def curves(self, outcomes: Sequence[Outcome]) -> list[Curve]: ...


class Otb(Protocol):
    """One pass. Clips weigh equally."""

    OVERLAPS, PIXELS = np.linspace(0, 1, 21), np.arange(51.0)

    def figures(self, outcomes: Sequence[Outcome]) -> dict[str, float]:
        success, precision = self.curves(outcomes)
        return {"AUC": float(success.ys.mean()), "precision": float(precision.ys[20])}

    def curves(self, outcomes: Sequence[Outcome]) -> list[Curve]:
        success = [(o.overlaps[o.counted, None] > self.OVERLAPS).mean(0) for o in outcomes]
        near = [(o.errors[o.counted, None] <= self.PIXELS).mean(0) for o in outcomes]
        share = "Share of frames"
        return [
            Curve("success", "IoU above", share, self.OVERLAPS, np.mean(success, 0), "AUC"),
            Curve("precision", "Pixels within", share, self.PIXELS, np.mean(near, 0), "precision"),
        ]


class Vot(Protocol):
    """VOT2015's baseline experiment."""

    restarts = True
    BURN_IN, SHORTEST, LONGEST = 10, 108, 371

    def figures(self, outcomes: Sequence[Outcome]) -> dict[str, float]:
        settled = np.concatenate([o.overlaps[self._settled(o)] for o in outcomes])
        failures = [(o.codes[o.counted] == FAILED).sum() for o in outcomes]
        typical = self._expected_overlaps(outcomes)[self.SHORTEST - 1 :]
        whole = not any(outcome.partial for outcome in outcomes)
        return {
            "accuracy": _mean(settled),
            "robustness": float(np.average(failures, weights=[o.counted.sum() for o in outcomes])),
            "EAO": _mean(typical[np.isfinite(typical)]) if whole else math.nan,
        }

    def curves(self, outcomes: Sequence[Outcome]) -> list[Curve]:
        lengths, ys = np.arange(1.0, self.LONGEST + 1), self._expected_overlaps(outcomes)
        return [Curve("expected-overlap", "Frames", "Expected overlap", lengths, ys, "EAO")]

    def _settled(self, outcome: Outcome) -> NDArray[np.bool_]:
        settled = outcome.counted & outcome.boxed
        for start in np.flatnonzero(outcome.codes == STARTED):
            settled[start : start + self.BURN_IN] = False
        return settled

    def _expected_overlaps(self, outcomes: Sequence[Outcome]) -> Array:
        """For each length: the mean, over the runs that tell, of their mean overlap so far."""
        sums, counts = np.zeros(self.LONGEST), np.zeros(self.LONGEST)
        for run in (run for outcome in outcomes for run in self._runs(outcome)):
            sums[: len(run)] += run.cumsum() / np.arange(1, len(run) + 1)
            counts[: len(run)] += 1
        return np.where(counts, sums / counts.clip(1), math.nan)

    def _runs(self, outcome: Outcome) -> Iterator[Array]:
        """The overlaps after each start. A run that failed goes on with zeros."""
        starts = np.flatnonzero(outcome.codes == STARTED)
        for start, stop in zip(starts, [*starts[1:], None], strict=False):
            frames = slice(start + 1, stop)
            failed = (outcome.codes[frames] == FAILED).any()
            run = outcome.overlaps[frames][outcome.counted[frames]]
            yield np.pad(run, (0, self.LONGEST * failed))[: self.LONGEST]


class Alov(Protocol):
    """One pass, scored on the labelled frames alone."""

    def __init__(self, hit: float = 0.5) -> None:
        self._hit = hit

    def figures(self, outcomes: Sequence[Outcome]) -> dict[str, float]:
        return {"F-score": _mean(self.curves(outcomes)[0].ys)}

    def curves(self, outcomes: Sequence[Outcome]) -> list[Curve]:
        scores = np.array(sorted(map(self._f_score, outcomes), reverse=True))
        ranks = np.arange(1.0, len(scores) + 1)
        return [Curve("survival", "Clips, best first", "F-score", ranks, scores, "F-score")]

    def _f_score(self, outcome: Outcome) -> float:
        """A poor box is a false positive and a miss; no box is only a miss."""
        hits = (outcome.overlaps[outcome.counted] >= self._hit).sum()
        return float(2 * hits / (outcome.boxed[outcome.counted].sum() + outcome.counted.sum()))


def protocol_named(name: str, hit: float | None = None) -> Protocol:
    name = name.strip().lower()
    if name not in ("otb", "vot", "alov"):
        raise BoxtrailError(f"There is no protocol '{name}'. Use otb, vot or alov.")
    if hit is None:
        return {"otb": Otb(), "vot": Vot(), "alov": Alov()}[name]
    if name != "alov" or not 0 < hit <= 1:
        raise BoxtrailError("The IoU for a hit is for the alov protocol, above 0 and at most 1.")
    return Alov(hit)


def _mean(values: Array) -> float:
    return float(values.mean()) if len(values) else math.nan
