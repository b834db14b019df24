"""Carrying out a plan on a video."""

import json
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from itertools import chain

from boxtrail.assist.follow import Step, follow, sightings
from boxtrail.assist.plan import Leg, Plan
from boxtrail.assist.repair import repair
from boxtrail.document.track import Run
from boxtrail.tracking.interface import Example, Tracker
from boxtrail.tracking.registry import Choice
from boxtrail.video import Picture, Video
from boxtrail.video.cache import FrameCache
from boxtrail.video.prefetch import prefetched

KEYFRAME_CACHE_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Request:
    id: int
    plan: Plan
    choice: Choice

    @property
    def frames(self) -> int:
        return sum(len(leg.frames) for leg in self.plan.legs)

    def record(self, tracker: Tracker) -> Run:
        choice = self.choice
        settings = json.dumps(asdict(choice.settings))
        legs = tuple((leg.origin, leg.box, leg.frames) for leg in self.plan.legs)
        return Run(
            self.id, choice.name, settings, choice.seed, tracker.weights, self.plan.keyframes, legs
        )


class Runner:
    """Has the video to itself. It keeps the keyframes' pictures, which every run needs again."""

    def __init__(self, video: Video) -> None:
        self.video = video
        self._keyframes: FrameCache[Picture] = FrameCache(KEYFRAME_CACHE_BYTES)

    def run(self, request: Request, tracker: Tracker) -> Generator[Step]:
        """A step for each frame, until the plan is done or the run pauses. Close it to stop."""
        plan = request.plan
        # The nearest keyframe is read last, which leaves the decoder where the first leg starts.
        examples = [Example(self._picture(frame), box) for frame, box in plan.keyframes[::-1]][::-1]
        tracker.learn(examples)
        for leg in plan.legs:
            with closing(prefetched(self.video, chain([leg.origin], leg.frames))) as frames:
                _, picture = next(frames)
                walker = tracker.fork()
                if leg.origin != plan.keyframes[0][0]:
                    walker.move_to(Example(picture, leg.box))
                for step in _steps(request, leg, walker, frames):
                    yield step
                    if step.pause:
                        return

    def _picture(self, frame: int) -> Picture:
        picture = self._keyframes.get(frame)
        if picture is None:
            picture = self.video[frame]
            self._keyframes.put(frame, picture, picture.nbytes)
        return picture


def _steps(
    request: Request, leg: Leg, tracker: Tracker, frames: Iterator[tuple[int, Picture]]
) -> Iterator[Step]:
    seen = sightings(tracker, leg, frames, request.id)
    if request.plan.keep_lost:
        return (Step(f, picture, {f: replace(e, absent=False)}) for f, picture, e in seen)
    return repair(leg, seen) if leg.far else follow(leg, seen)
