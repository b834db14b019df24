"""Filling one gap: which passes are made over it."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace

from boxtrail.assist.crowd import Surroundings
from boxtrail.assist.follow import Results, Step
from boxtrail.assist.passes import Pass, agree
from boxtrail.assist.plan import Leg
from boxtrail.assist.settle import settle
from boxtrail.geometry import Box
from boxtrail.tracking.interface import Example, Gap, Tracker
from boxtrail.video import Video

SHORT_GAP, LONG_GAP = 10, 150
DISPUTED = 6
"""With this many frames on which the passes differ or are blind, a second pair is tried. Not in a
long gap, where one more keyframe is the quicker cure."""
REJOINED_IOU, REJOINED_FRAMES = 0.8, 10
"""In a long gap, a repair that has matched the old boxes this well for this long is past the
drift. It stops there, and the old boxes stand for the second pass."""


@dataclass(frozen=True)
class Filler:
    taught: Tracker
    video: Video
    example: Callable[[int, Box], Example]
    """Reads a gap's end."""
    inspecting: Callable[[], bool]
    run: int = 0

    def fill(self, leg: Leg, around: Surroundings | None = None) -> Generator[Step]:
        """Only the last step has entries."""
        pair = self._pair(leg)
        if (yield from self._near_half(pair[0])):
            return
        with closing(self._own_half(pair[1])) as results:
            yield from (Step(frame, picture, {}, result=r) for frame, picture, r in results)
        yield from self._cross(*pair)
        passes = [one.sightings for one in pair]
        both = passes[0].keys() & passes[1].keys()
        disputed = sum(not agree(passes[0][frame], passes[1][frame]) for frame in both)
        if disputed >= DISPUTED and len(leg.frames) <= LONG_GAP:
            pair = self._pair(leg, Gap.DISPUTED)
            for one in pair:
                with closing(one.own_half(self.video)) as results:
                    yield from (Step(frame, None, {}) for frame, _, _ in results)
            yield from self._cross(*pair)
            passes += [one.sightings for one in pair]
        yield settle(leg, passes, self.video.size, around)

    def half(self, leg: Leg, far: bool) -> Results:
        """What `fill` first sees on that half."""
        return self._own_half(self._pair(leg)[far])

    def _pair(self, leg: Leg, kind: Gap | None = None) -> tuple[Pass, Pass]:
        back = leg.turned()
        first, last = (self.example(end.origin, end.box) for end in (leg, back))
        kind = kind or (Gap.SHORT if len(leg.frames) <= SHORT_GAP else Gap.USUAL)
        one, other = self.taught.twins(first, last, kind)
        return Pass(one, leg, self.run), Pass(other, back, self.run)

    def _own_half(self, one: Pass) -> Results:
        one.tracker.inspecting = self.inspecting()
        with closing(one.own_half(self.video)) as results:
            for result in results:
                yield result
                one.tracker.inspecting = self.inspecting()
        one.tracker.inspecting = False

    def _near_half(self, near: Pass) -> Generator[Step, None, bool]:
        """Returns whether the pass rejoined the old boxes, and the gap is settled."""
        leg, agreeing, ahead = near.leg, 0, set(near.leg.drifted)
        old = {frame: entry for frame, entry in leg.stale.items() if not entry.absent}
        if len(leg.frames) <= LONG_GAP:
            old = {}
        ahead |= set(leg.frames) - old.keys()
        with closing(self._own_half(near)) as results:
            for frame, picture, result in results:
                yield Step(frame, picture, {}, result=result)
                ahead.discard(frame)
                matches = not ahead and agree(near.sightings[frame], old.get(frame), REJOINED_IOU)
                agreeing = agreeing + 1 if matches else 0
                if agreeing == REJOINED_FRAMES:
                    frames = range(leg.frames.start, frame, leg.frames.step)
                    part = replace(leg, frames=frames, far=old[frame].box)
                    step = settle(part, [near.sightings, old], self.video.size)
                    yield replace(step, done=leg.frames)
                    return True
        return False

    def _cross(self, near: Pass, far: Pass) -> Generator[Step]:
        for one, other in ((near, far), (far, near)):
            yield from (Step(frame, None, {}) for frame in one.other_half(self.video, other))
