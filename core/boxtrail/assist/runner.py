"""Carrying out a plan on a video."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain

from boxtrail.assist.filler import Filler
from boxtrail.assist.follow import Results, Step, follow, judged
from boxtrail.assist.plan import Leg, Plan
from boxtrail.document.track import Entry
from boxtrail.geometry import Size
from boxtrail.tracking.interface import Example, Result, Tracker
from boxtrail.tracking.registry import Choice
from boxtrail.video import Picture, Video
from boxtrail.video.cache import FrameCache
from boxtrail.video.prefetch import prefetched

KEYFRAME_CACHE_BYTES = 128 * 2**20


@dataclass(frozen=True)
class Request:
    id: int
    plan: Plan
    choice: Choice = field(default_factory=Choice)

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
        """Steps until the plan is done or the run pauses. Close it to stop."""
        plan = request.plan
        self.teach(tracker, plan)
        for leg in plan.legs:
            filler = self._filler(tracker, request.id)
            steps = filler.fill(leg) if leg.far else self._follow(request, tracker, leg)
            with closing(steps):
                for step in steps:
                    yield step
                    if step.pause and not (plan.filling or leg.patient):
                        return

    def teach(self, tracker: Tracker, plan: Plan) -> None:
        # The nearest keyframe is read last, which leaves the decoder where the first leg starts.
        nearest, *others = plan.keyframes
        examples = [Example(self._picture(frame), box) for frame, box in (*others, nearest)]
        tracker.learn([examples[-1], *examples[:-1]])

    def walk(self, taught: Tracker, plan: Plan, leg: Leg, far_half: bool = False) -> Results:
        """The tracker's results on a leg or, for a gap that is filled, on one half of it."""
        if leg.far:
            yield from self._filler(taught).half(leg, far_half)
            return
        with closing(prefetched(self.video, chain([leg.origin], leg.frames))) as frames:
            _, picture = next(frames)
            tracker = taught.fork()
            if leg.origin != plan.keyframes[0][0]:
                tracker.move_to(Example(picture, leg.box))
            for frame, picture in frames:
                tracker.inspecting = self.inspecting
                yield frame, picture, tracker.update(picture)

    def _follow(self, request: Request, taught: Tracker, leg: Leg) -> Generator[Step]:
        latest: Result | None = None

        def seen(size: Size) -> Iterator[tuple[int, Picture, Entry]]:
            nonlocal latest
            for frame, picture, latest in results:
                yield frame, picture, judged(latest, taught.name, request.id, leg, size)

        with closing(self.walk(taught, request.plan, leg)) as results:
            entries = seen(self.video.size)
            own = (Step(f, picture, {f: replace(e, absent=False)}) for f, picture, e in entries)
            for step in own if request.plan.keep_lost else follow(leg, entries):
                yield replace(step, result=latest)

    def _filler(self, taught: Tracker, run: int = 0) -> Filler:
        return Filler(taught, self.video, self._picture, lambda: self.inspecting, run)

    def _picture(self, frame: int) -> Picture:
        picture = self._keyframes.get(frame)
        if picture is None:
            picture = self.video[frame]
            self._keyframes.put(frame, picture, picture.nbytes)
        return picture
