"""Working out, from a track, what a run is to do."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

from boxtrail.document.spans import overlap
from boxtrail.document.track import Entry, Track
from boxtrail.errors import BoxtrailError
from boxtrail.geometry import Box

TAUGHT_KEYFRAMES = 4
TAUGHT_FOR_FILLING = 16
"""These are learned once for a run. Each gap then adds its own two ends."""


@dataclass(frozen=True)
class Leg:
    """Frames to track in one go, from a trusted box."""

    origin: int
    box: Box
    frames: range
    far: Box | None = None
    """For a gap to fill from both ends: the box on the frame after the last."""
    guesses: Mapping[int, Entry] = field(default_factory=dict)
    """After a pause: the lost frames between the origin and the first frame."""
    stale: Mapping[int, Entry] = field(default_factory=dict)
    """For a repair: the boxes that are on these frames now."""
    drifted: frozenset[int] = frozenset()
    """For a repair: frames where unfinished repairs were to go on. It must pass them."""
    patient: bool = False
    """The user has said that the object is there, so a loss is no reason to stop."""

    @property
    def near_half(self) -> range:
        """The middle frame belongs to the leg that goes forward."""
        return self.frames[: (len(self.frames) + (self.frames.step > 0)) // 2]

    def turned(self) -> "Leg":
        """The same gap from its far end."""
        assert self.far
        return Leg(self.frames.stop, self.far, self.frames[::-1], self.box)


@dataclass(frozen=True)
class Plan:
    """A snapshot: it does not change with the track, and it can be pickled."""

    keyframes: tuple[tuple[int, Box], ...]
    legs: tuple[Leg, ...]
    keep_lost: bool = False
    """Give the tracker's own box on every frame and never pause, as benchmarks require."""
    filling: bool = False
    """The user asked for gaps to be filled. A pause then ends its own leg only."""


@dataclass(frozen=True)
class Reach:
    """How far tracking goes, if not to the video's end."""

    frames: int | None = None
    to_keyframe: bool = False

    def span(self, track: Track, frame: int, step: int, length: int) -> range:
        if self.to_keyframe:
            return track.to_mark(frame, step, length)
        return range(frame + step, length if step > 0 else -1, step)[: self.frames]


TO_THE_END = Reach()


def plan_tracking(
    track: Track,
    frame: int,
    step: int,
    length: int,
    keep_lost: bool = False,
    reach: Reach = TO_THE_END,
) -> Plan:
    """From the box on this frame on, passing over anchors and outside stretches."""
    if frame not in track.entries or track.is_outside(frame):
        raise BoxtrailError("There is no box on this frame. Draw one around the object first.")
    origin = _last_trusted(track, frame, step)
    if origin is None or not track.keyframes():
        raise BoxtrailError("The tracker needs a drawn box to learn from. Draw one first.")
    # After a pause the tracker searches on past its guesses, or it would pause at the same place.
    while origin != frame and (entry := track.entries.get(frame + step)) and entry.is_lost:
        frame += step
    span = reach.span(track, frame, step, length)
    later = [at for at in track.anchors[::step] if at in span and not track.entries[at].absent]
    legs = [
        Leg(source, track.entries[source].box, gap, guesses=_between(track, source, gap))
        for source, start in [(origin, frame), *zip(later, later, strict=True)]
        if (gap := overlap(track.gap(start, step, length), span)) and not track.is_outside(gap[0])
    ]
    if not legs:
        where = "after" if step > 0 else "before"
        raise BoxtrailError(f"There is no frame to track {where} this one.")
    return Plan(_teachers(track, origin, TAUGHT_KEYFRAMES), tuple(legs), keep_lost)


def gaps(track: Track) -> Iterator[Leg]:
    """Those between the first box that the user gave and the last, but for outside stretches."""
    boxed = [frame for frame in track.anchors if not track.entries[frame].absent]
    for first, last in pairwise(track.anchors):
        start, end = track.entries[first], track.entries[last]
        if last > first + 1 and not start.absent and last <= boxed[-1]:
            far = None if end.absent else end.box
            yield Leg(first, start.box, range(first + 1, last), far, patient=True)


def ends(track: Track, length: int) -> Iterator[Leg]:
    """Before the first box that the user gave, and after the last."""
    boxed = [frame for frame in track.anchors if not track.entries[frame].absent]
    for origin, step in ((boxed[0], -1), (boxed[-1], 1)):
        if (gap := track.gap(origin, step, length)) and not track.is_outside(gap[0]):
            yield Leg(origin, track.entries[origin].box, gap)


def plan_filling(track: Track, legs: Iterable[Leg]) -> Plan:
    if not track.keyframes():
        raise BoxtrailError("The tracker needs a drawn box to learn from. Draw one first.")
    legs = tuple(legs)
    return Plan(_teachers(track, legs[0].origin, TAUGHT_FOR_FILLING), legs, filling=True)


def plan_repairs(
    track: Track, onward: range = range(0), unfilled: Iterable[Leg] = ()
) -> Plan | None:
    """Redo the stale frames, fill the `unfilled` gaps, and then track the `onward` frames."""
    legs: list[Leg] = []
    for span in (onward, *track.stale) if track.stale else ():
        leg = _repair_leg(track, span) if span else None
        # Two repairs of the same frames take turns: the later one is planned afresh.
        if leg and not any(overlap(leg.frames, other.frames) for other in legs):
            legs.append(leg)
    legs += [gap for gap in unfilled if not any(overlap(gap.frames, o.frames) for o in legs)]
    if not (legs and track.keyframes()):
        return None
    legs.sort(key=lambda leg: (not (leg.far or leg.patient), leg.frames == onward))
    count = TAUGHT_FOR_FILLING if legs[0].far else TAUGHT_KEYFRAMES
    return Plan(_teachers(track, legs[0].origin, count), tuple(legs), filling=bool(unfilled))


def _repair_leg(track: Track, span: range) -> Leg | None:
    step = span.step
    behind, ahead = track.next_anchor(span.start, -step), track.next_anchor(span.start, step)
    far = None if ahead is None or track.entries[ahead].absent else track.entries[ahead].box
    if far and ahead is not None and behind is not None and not track.entries[behind].absent:
        origin, frames = behind, range(behind + step, ahead, step)
    elif (trusted := _last_trusted(track, span.start - step, step)) is not None:
        origin, frames, far = trusted, range(trusted + step, span.stop, step), None
    else:
        return None
    stale = {frame: entry for frame in frames if (entry := track.entries.get(frame))}
    drifted = frozenset(other.start for other in track.stale if other.start in frames)
    leg = Leg(origin, track.entries[origin].box, frames, far, stale=stale, drifted=drifted)
    return replace(leg, patient=ahead is not None)


def _between(track: Track, origin: int, frames: range) -> dict[int, Entry]:
    return {f: track.entries[f] for f in range(origin + frames.step, frames.start, frames.step)}


def _last_trusted(track: Track, frame: int, step: int) -> int | None:
    """This frame or the nearest one behind it whose box is a label, short of an outside mark."""
    while (entry := track.entries.get(frame)) and entry.is_lost:
        frame -= step
    return frame if entry and not entry.absent else None


def _teachers(track: Track, frame: int, most: int) -> tuple[tuple[int, Box], ...]:
    """The nearest keyframe, and others spread over the track for their different looks."""
    keys = track.keyframes()
    nearest = min(keys, key=lambda key: abs(key - frame))
    others = [key for key in keys if key != nearest]
    count = min(len(others), most - 1)
    spread = [others[at * (len(others) - 1) // max(count - 1, 1)] for at in range(count)]
    return tuple((key, track.entries[key].box) for key in (nearest, *spread))
