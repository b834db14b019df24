"""Carrying out a plan on a video."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain

from boxtrail.assist.follow import Step, follow, sighting
from boxtrail.assist.plan import Leg, Plan
from boxtrail.assist.repair import repair
from boxtrail.document.track import Entry
from boxtrail.tracking.interface import Example, Result, Tracker, picture_size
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


class Runner:
    """Has the video to itself. It keeps the keyframes' pictures, which every run needs again."""

    def __init__(self, video: Video) -> None:
        self.video = video
        self.inspecting = False
        """Results carry insights while this is set. Any thread may set it."""
        self._keyframes: FrameCache[Picture] = FrameCache(KEYFRAME_CACHE_BYTES)

    def run(self, request: Request, tracker: Tracker) -> Generator[Step]:
        """A step for each frame, until the plan is done or the run pauses. Close it to stop."""
        plan = request.plan
        self.teach(tracker, plan)
        for leg in plan.legs:
            with closing(self.walk(tracker, plan, leg)) as results:
                for step in _steps(request, leg, results):
                    yield step
                    if step.pause:
                        return

    def teach(self, tracker: Tracker, plan: Plan) -> None:
        # The nearest keyframe is read last, which leaves the decoder where the first leg starts.
        examples = [Example(self._picture(frame), box) for frame, box in plan.keyframes[::-1]]
        tracker.learn(examples[::-1])

    def walk(self, taught: Tracker, plan: Plan, leg: Leg) -> Generator[tuple[int, Picture, Result]]:
        with closing(prefetched(self.video, chain([leg.origin], leg.frames))) as frames:
            _, picture = next(frames)
            tracker = taught.fork()
            if leg.origin != plan.keyframes[0][0]:
                tracker.move_to(Example(picture, leg.box))
            for frame, picture in frames:
                tracker.inspecting = self.inspecting
                yield frame, picture, tracker.update(picture)

    def _picture(self, frame: int) -> Picture:
        picture = self._keyframes.get(frame)
        if picture is None:
            picture = self.video[frame]
            self._keyframes.put(frame, picture, picture.nbytes)
        return picture


def _steps(
    request: Request, leg: Leg, results: Iterator[tuple[int, Picture, Result]]
) -> Iterator[Step]:
    latest: Result | None = None

    def seen() -> Iterator[tuple[int, Picture, Entry]]:
        nonlocal latest
        for frame, picture, latest in results:
            yield frame, picture, sighting(latest, leg, picture_size(picture), request.id)

    steps: Iterator[Step]
    if request.plan.keep_lost:
        steps = (Step(f, picture, {f: replace(e, absent=False)}) for f, picture, e in seen())
    else:
        steps = (repair if leg.far else follow)(leg, seen())
    return (replace(step, result=latest) for step in steps)
