"""Carrying out a plan's legs on a video."""

import threading
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain

from boxtrail.assist import steadying
from boxtrail.assist.filler import Filler
from boxtrail.assist.follow import Results, Step, follow, judged
from boxtrail.assist.plan import Leg, Plan
from boxtrail.document.entry import Entry
from boxtrail.geometry import Box
from boxtrail.tracking.interface import Example, Result, Tracker
from boxtrail.video import Pixels, Video
from boxtrail.video.cache import FrameCache
from boxtrail.video.prefetch import prefetched

KEYFRAME_CACHE_BYTES = 128 * 2**20


class Runner:
    """Has the video to itself. It keeps the keyframes' pictures, which every run needs again.

    Each method reads the `video` that it is given: this one, or a lane's way to the same frames.
    """

    def __init__(self, video: Video) -> None:
        self.video = video
        self.inspecting = False
        """Results carry insights while this is set. Any thread may set it."""
        self.watched: int | None = None
        """The one track that this holds for, or else all."""
        self._keyframes: FrameCache[Pixels] = FrameCache(KEYFRAME_CACHE_BYTES)
        self._lock = threading.Lock()

    def steps(
        self, taught: Tracker, plan: Plan, leg: Leg, run: int, video: Video
    ) -> Generator[Step]:
        """To the leg's end, or to a pause. Close it to stop."""
        if not leg.far:
            return self._follow(taught, plan, leg, run, video)
        crowd = plan.crowd if len(leg.frames) <= steadying.LONGEST else None
        around = crowd.around(plan.track, leg.frames) if crowd else None
        return self._filler(taught, plan, video, run).fill(leg, around)

    def teach(self, tracker: Tracker, plan: Plan, video: Video) -> None:
        # The nearest keyframe is read last, which leaves the decoder where the first leg starts.
        nearest, *others = plan.keyframes
        examples = [self._example(plan, video, frame, box) for frame, box in (*others, nearest)]
        tracker.learn([examples[-1], *examples[:-1]])

    def walk(
        self, taught: Tracker, plan: Plan, leg: Leg, video: Video, far_half: bool = False
    ) -> Results:
        """The tracker's results on a leg or, for a gap that is filled, on one half of it."""
        if leg.far:
            yield from self._filler(taught, plan, video).half(leg, far_half)
            return
        with closing(prefetched(video.pixels, chain([leg.origin], leg.frames))) as frames:
            _, picture = next(frames)
            tracker = taught.fork()
            if leg.origin != plan.keyframes[0][0]:
                tracker.move_to(Example(picture, leg.box))
            for frame, picture in frames:
                tracker.inspecting = self._inspects(plan)
                yield frame, picture, tracker.update(picture)

    def _follow(
        self, taught: Tracker, plan: Plan, leg: Leg, run: int, video: Video
    ) -> Generator[Step]:
        latest: Result | None = None

        def seen() -> Iterator[tuple[int, Pixels, Entry]]:
            nonlocal latest
            for frame, picture, latest in results:
                yield frame, picture, judged(latest, taught.calibration, run, leg, video.size)

        with closing(self.walk(taught, plan, leg, video)) as results:
            entries = seen()
            own = (Step(f, picture, {f: replace(e, absent=False)}) for f, picture, e in entries)
            for step in own if plan.keep_lost else follow(leg, entries):
                yield replace(step, result=latest)

    def _filler(self, taught: Tracker, plan: Plan, video: Video, run: int = 0) -> Filler:
        example, inspects = partial(self._example, plan, video), partial(self._inspects, plan)
        return Filler(taught, video, example, inspects, run)

    def _inspects(self, plan: Plan) -> bool:
        return self.inspecting and self.watched in (None, plan.track)

    def _example(self, plan: Plan, video: Video, frame: int, box: Box) -> Example:
        with self._lock:
            picture = self._keyframes.get(frame)
        if picture is None:
            picture = video.pixels(frame)
            with self._lock:
                self._keyframes.put(frame, picture, picture.nbytes)
        return Example(picture, box, plan.others.get(frame, ()))
