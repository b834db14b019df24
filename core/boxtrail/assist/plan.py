"""Working out, from a track, what a run is to do."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from boxtrail.assist.crowd import Crowd
from boxtrail.document.entry import Entry
from boxtrail.document.spans import overlap
from boxtrail.document.track import Track
from boxtrail.errors import BoxtrailError
from boxtrail.geometry import Box

UNTAUGHT = "The tracker needs a drawn box to learn from. Draw one first."
TAUGHT_KEYFRAMES = 4
TAUGHT_FOR_FILLING = 16
"""These are learned once for a run. Each gap then adds its own two ends."""
Others = Mapping[int, tuple[Box, ...]]
"""By frame: other objects' boxes, which show the tracker what its object is not."""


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
    def is_open(self) -> bool:
        """Nothing that the user gave lies at its end."""
        return not (self.far or self.patient)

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

    track: int
    keyframes: tuple[tuple[int, Box], ...]
    legs: tuple[Leg, ...]
    keep_lost: bool = False
    """Give the tracker's own box on every frame and never pause, as benchmarks require."""
    filling: bool = False
    """The user asked for gaps to be filled. A pause then ends its own leg only."""
    others: Others = field(default_factory=dict)
    crowd: Crowd | None = None

    @property
    def frames(self) -> int:
        return sum(len(leg.frames) for leg in self.legs)

    @property
    def is_all_gaps(self) -> bool:
        """Then no leg can pause it, and their order does not matter."""
        return all(leg.far for leg in self.legs)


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
    origin = last_trusted(track, frame, step)
    if origin is None or not track.keyframes:
        raise BoxtrailError(UNTAUGHT)
    # After a pause the tracker searches on past its guesses, or it would pause at the same place.
    while origin != frame and (entry := track.entries.get(frame + step)) and entry.is_lost:
        frame += step
    span = reach.span(track, frame, step, length)
    later = [at for at in track.given[::step] if at in span]
    legs = [
        Leg(source, track.entries[source].box, gap, guesses=_between(track, source, gap))
        for source, start in [(origin, frame), *zip(later, later, strict=True)]
        if (gap := overlap(track.gap(start, step, length), span)) and not track.is_outside(gap[0])
    ]
    if not legs:
        where = "after" if step > 0 else "before"
        raise BoxtrailError(f"There is no frame to track {where} this one.")
    return Plan(track.id, teachers(track, origin, TAUGHT_KEYFRAMES), tuple(legs), keep_lost)


def gaps(track: Track) -> Iterator[Leg]:
    """Those between the first box that the user gave and the last, but for outside stretches."""
    given = set(track.given)
    for first, last in pairwise(track.anchors):
        if last > first + 1 and first in given and last <= track.given[-1]:
            far = track.entries[last].box if last in given else None
            yield Leg(first, track.entries[first].box, range(first + 1, last), far, patient=True)


def unfilled(track: Track) -> list[Leg]:
    """The gaps that an export would have holes in."""
    held = track.entries.frames[track.labelled]
    return [
        gap
        for gap in gaps(track)
        if held.searchsorted(gap.frames.stop) - held.searchsorted(gap.frames.start)
        < len(gap.frames)
    ]


def ends(track: Track, length: int) -> Iterator[Leg]:
    """Before the first box that the user gave, and after the last."""
    for origin, step in ((track.given[0], -1), (track.given[-1], 1)):
        if (gap := track.gap(origin, step, length)) and not track.is_outside(gap[0]):
            yield Leg(origin, track.entries[origin].box, gap)


def plan_filling(track: Track, legs: Iterable[Leg]) -> Plan:
    if not track.keyframes:
        raise BoxtrailError(UNTAUGHT)
    legs = tuple(legs)
    return Plan(track.id, teachers(track, legs[0].origin, TAUGHT_FOR_FILLING), legs, filling=True)


def _between(track: Track, origin: int, frames: range) -> dict[int, Entry]:
    return {f: track.entries[f] for f in range(origin + frames.step, frames.start, frames.step)}


def last_trusted(track: Track, frame: int, step: int) -> int | None:
    """This frame or the nearest one behind it whose box is a label, short of an outside mark."""
    while (entry := track.entries.get(frame)) and entry.is_lost:
        frame -= step
    return frame if entry and not entry.absent else None


def teachers(track: Track, frame: int, most: int) -> tuple[tuple[int, Box], ...]:
    """The nearest keyframe, and others spread over the track for their different looks."""
    keys = track.keyframes
    nearest = min(keys, key=lambda key: abs(key - frame))
    others = [key for key in keys if key != nearest]
    count = min(len(others), most - 1)
    spread = [others[at * (len(others) - 1) // max(count - 1, 1)] for at in range(count)]
    return tuple((key, track.entries[key].box) for key in (nearest, *spread))
