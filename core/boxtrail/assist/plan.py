"""Working out, from a track, what a run is to do."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from boxtrail.document.spans import without
from boxtrail.document.track import Entry, Track
from boxtrail.errors import BoxtrailError
from boxtrail.geometry import Box

TAUGHT_KEYFRAMES = 4


@dataclass(frozen=True)
class Leg:
    """Frames to track in one go, from a trusted box."""

    origin: int
    box: Box
    frames: range
    guesses: Mapping[int, Entry] = field(default_factory=dict)
    """After a pause: the lost frames between the origin and the first frame."""
    stale: Mapping[int, Entry] = field(default_factory=dict)
    """For a repair: the boxes that are on these frames now."""
    far: Entry | None = None
    """For a repair between two marks: what lies on the frame after the last."""
    drifted: frozenset[int] = frozenset()
    """For a repair: frames where other unfinished repairs were to go on. It must pass them."""


@dataclass(frozen=True)
class Plan:
    """A snapshot: it does not change with the track, and it can be pickled."""

    keyframes: tuple[tuple[int, Box], ...]
    legs: tuple[Leg, ...]
    keep_lost: bool = False
    """Give the tracker's own box on every frame and never pause, as benchmarks require."""


def plan_tracking(
    track: Track, frame: int, step: int, length: int, keep_lost: bool = False
) -> Plan:
    """From the box on this frame to the video's end, passing over keyframes and outside marks."""
    if frame not in track.entries or track.is_outside(frame):
        raise BoxtrailError("There is no box on this frame. Draw one around the object first.")
    origin = _last_trusted(track, frame, step)
    if origin is None or not track.keyframes():
        raise BoxtrailError("The tracker needs a drawn box to learn from. Draw one first.")
    # After a pause the tracker searches on past its guesses, or it would pause at the same place.
    while origin != frame and (entry := track.entries.get(frame + step)) and entry.is_lost:
        frame += step
    later = [key for key in track.keyframes()[::step] if (key - frame) * step > 0]
    legs = [
        Leg(source, track.entries[source].box, gap, _between(track, source, gap))
        for source, start in [(origin, frame), *zip(later, later, strict=True)]
        if (gap := track.gap(start, step, length)) and not track.is_outside(gap[0])
    ]
    if not legs:
        where = "after" if step > 0 else "before"
        raise BoxtrailError(f"There is no frame to track {where} this one.")
    return Plan(_teachers(track, origin), tuple(legs), keep_lost)


def plan_repairs(track: Track, onward: range = range(0)) -> Plan | None:
    """Redo the stale frames, if there are any, and then track the `onward` frames."""
    if not (track.stale and track.keyframes()):
        return None
    spans: list[range] = []
    for span in (onward, *track.stale):
        # Two repairs of the same frames take turns: the later one is planned afresh.
        if span and all([*without([span], other)] == [span] for other in spans):
            spans.append(span)
    legs = [leg for span in spans if (leg := _repair_leg(track, span))]
    if not legs:
        return None
    legs.sort(key=lambda leg: (leg.far is None, leg.frames == onward, leg.frames.step))
    return Plan(_teachers(track, legs[0].origin), tuple(legs))


def _repair_leg(track: Track, span: range) -> Leg | None:
    origin = _last_trusted(track, span.start - span.step, span.step)
    if origin is None:
        return None
    frames = range(origin + span.step, span.stop, span.step)
    stale = {frame: entry for frame, entry in track.entries.items() if frame in frames}
    far = None if track.next_mark(origin, span.step) is None else track.entries.get(span.stop)
    drifted = frozenset(other.start for other in track.stale if other.start in frames)
    return Leg(origin, track.entries[origin].box, frames, stale=stale, far=far, drifted=drifted)


def _between(track: Track, origin: int, frames: range) -> dict[int, Entry]:
    return {f: track.entries[f] for f in range(origin + frames.step, frames.start, frames.step)}


def _last_trusted(track: Track, frame: int, step: int) -> int | None:
    """This frame or the nearest one behind it whose box is a label, short of an outside mark."""
    while (entry := track.entries.get(frame)) and entry.is_lost:
        frame -= step
    return frame if entry and not entry.absent else None


def _teachers(track: Track, frame: int) -> tuple[tuple[int, Box], ...]:
    """The nearest keyframe, and others spread over the track for their different looks."""
    keys = track.keyframes()
    nearest = min(keys, key=lambda key: abs(key - frame))
    others = [key for key in keys if key != nearest]
    count = min(len(others), TAUGHT_KEYFRAMES - 1)
    spread = [others[at * (len(others) - 1) // max(count - 1, 1)] for at in range(count)]
    return tuple((key, track.entries[key].box) for key in (nearest, *spread))
