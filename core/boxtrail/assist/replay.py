"""Running a tracker only to look at it: a past run again, or another tracker beside it."""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

from boxtrail.assist.crew import Crew
from boxtrail.assist.follow import Results
from boxtrail.assist.plan import Leg, Plan
from boxtrail.assist.runner import Runner
from boxtrail.assist.trace import KEPT_INSIGHTS
from boxtrail.document.run import Course, Run
from boxtrail.document.track import Track
from boxtrail.errors import BoxtrailError
from boxtrail.geometry import Box
from boxtrail.tracking.interface import Result, Tracker
from boxtrail.tracking.registry import Choice
from boxtrail.tracking.settings import restored
from boxtrail.video import Video
from boxtrail.video.base import Progress

MAX_COMPARED = 3000


def record(plans: Mapping[int, Plan], choice: Choice, tracker: Tracker) -> list[Run]:
    """Of plans that are run together, by their runs' ids."""
    files = {"weights": choice.weights, "heads": choice.heads}
    places = {role: str(file.absolute()) for role, file in files.items() if file}
    threads = Crew.of([*plans.values()], tracker).threads
    more = {"preset": choice.tuning, "files": places, "threads": threads}
    how = choice.name, json.dumps(asdict(choice.settings) | more), choice.seed, tracker.weights
    return [
        Run(number, *how, plan.keyframes, legs, plan.track, json.dumps([*plan.others.items()]))
        for number, plan in plans.items()
        for legs in [tuple(Course(leg.origin, leg.box, leg.frames, leg.far) for leg in plan.legs)]
    ]


def recorded_choice(run: Run, now: Choice) -> Choice:
    """What a run was made with. Weights that have moved are taken from the present choice."""
    try:
        stored = json.loads(run.settings)
        preset = stored.pop("preset", "fast")
        if preset == "fast" and "backbone" not in stored:  # From before 0.4.
            preset = "resnet"
        choice = Choice(run.tracker, preset, now.device, run.seed)
        stored.pop("threads", None)
        files = {role: Path(place) for role, place in stored.pop("files", {}).items()}
        # Only `fast` has taken up settings that came later, which an older run went without.
        base = type(choice.settings)() if preset == "fast" else choice.settings
        settings = restored(base, stored)
    except (AttributeError, TypeError, ValueError) as error:
        raise BoxtrailError(f"Run {run.id} has settings that this Boxtrail lacks.") from error
    weights, heads = files.get("weights"), files.get("heads")
    return replace(
        choice,
        recorded=settings,
        weights=weights if weights and weights.exists() else now.weights,
        heads=heads if not heads or heads.exists() else now.heads or heads,
    )


@lru_cache(maxsize=256)
def title_of(run: Run) -> str:
    try:
        return recorded_choice(run, Choice()).title
    except BoxtrailError:
        return run.tracker


@dataclass(frozen=True)
class Trial:
    """One leg, tracked from scratch. It changes no annotation."""

    choice: Choice
    plan: Plan
    weights: str | None = None
    """Those that a past run had."""
    far_half: bool = False
    """A filled gap is replayed a half at a time, each by the pass from its own end."""
    threads: int | None = None
    """As many as a past run had. Another count would give other boxes."""

    @classmethod
    def replaying(cls, run: Run, frame: int, now: Choice) -> Self:
        """A run's legs do not affect each other, so only the one with this frame is needed."""
        if not (leg := run.leg_with(frame)):
            raise BoxtrailError(f"Run {run.id} did not track frame {frame}.")
        others = {at: tuple(map(Box._make, boxes)) for at, boxes in json.loads(run.others)}
        plan = Plan(run.track, run.keyframes, (Leg(*leg),), others=others)
        far_half = bool(leg.far) and frame not in plan.legs[0].near_half
        choice = recorded_choice(run, now)
        return cls(choice, plan, run.weights, far_half, json.loads(run.settings).get("threads"))

    @property
    def frames(self) -> range:
        [leg] = self.plan.legs
        return (leg.turned() if self.far_half else leg).near_half if leg.far else leg.frames

    @classmethod
    def from_keyframe(cls, track: Track, frame: int, length: int, choice: Choice) -> Self:
        """From the keyframe at or before this frame onward, with no other help."""
        keys = [key for key in track.keyframes if key < length - 1]
        if not keys:
            raise BoxtrailError("A comparison starts from a drawn box. Draw one first.")
        origin = max((key for key in keys if key <= frame), default=keys[0])
        leg = Leg(origin, track.entries[origin].box, range(origin + 1, length)[:MAX_COMPARED])
        return cls(choice, Plan(track.id, ((origin, leg.box),), (leg,)))

    def results(self, runner: Runner, progress: Progress) -> Results:
        tracker = self.choice.load(progress)
        if self.weights not in (None, tracker.weights):
            raise BoxtrailError("This run was made with other weights. Load those to replay it.")
        plan, video = self.plan, runner.video
        results = runner.walk(tracker, plan, plan.legs[0], video, self.far_half)
        with closing(results), Crew(1, self.threads or tracker.cores).pool(tracker) as lane:
            lane.submit(runner.teach, tracker, plan, video).result()
            while result := lane.submit(next, results, None).result():
                yield result


class Replayer:
    """Stays where it stopped, so that a later frame costs only the frames between."""

    def __init__(self, video: Video) -> None:
        self._runner = Runner(video)
        self._trial: Trial | None = None
        self._results: Results | None = None
        self._done = 0

    def up_to(self, trial: Trial, frame: int, progress: Progress) -> Iterator[tuple[int, Result]]:
        """Results up to this frame. The last `KEPT_INSIGHTS` of them have insights."""
        needed = trial.frames.index(frame) + 1
        if not self._results or trial != self._trial or needed <= self._done:
            self._stop()
            self._trial, self._results, self._done = trial, trial.results(self._runner, progress), 0
        while self._done < needed:
            self._runner.inspecting = needed - self._done <= KEPT_INSIGHTS
            results, self._results = self._results, None  # After a failure it starts afresh.
            number, _, result = next(results)
            self._results, self._done = results, self._done + 1
            yield number, result

    def close(self) -> None:
        self._stop()
        self._runner.video.close()

    def _stop(self) -> None:
        if self._results:
            self._results.close()
