"""Working out what a correction leaves to be redone."""

from collections.abc import Iterable

from boxtrail.assist.plan import (
    TAUGHT_FOR_FILLING,
    TAUGHT_KEYFRAMES,
    Leg,
    Plan,
    last_trusted,
    teachers,
)
from boxtrail.document.spans import overlap
from boxtrail.document.track import Track


def plan_repairs(
    track: Track, onward: range = range(0), unfilled: Iterable[Leg] = ()
) -> Plan | None:
    """Redo the stale frames, fill the `unfilled` gaps, and then track the `onward` frames."""
    spans = filter(None, (onward, *track.stale) if track.stale else ())
    legs: list[Leg] = []
    for leg in filter(None, (_repair_leg(track, span) for span in spans)):
        # Two repairs of the same frames take turns: the later one is planned afresh.
        if _is_apart(leg, legs):
            legs.append(leg)
    legs += [gap for gap in unfilled if _is_apart(gap, legs)]
    if not (legs and track.keyframes):
        return None
    legs.sort(key=lambda leg: (leg.is_open, leg.frames == onward))
    count = TAUGHT_FOR_FILLING if legs[0].far else TAUGHT_KEYFRAMES
    taught = teachers(track, legs[0].origin, count)
    return Plan(track.id, taught, tuple(legs), filling=bool(unfilled))


def was_tracked_past(track: Track, frame: int, step: int, length: int) -> bool:
    """The frame is past the last mark, and so are some machine boxes."""
    origin = track.next_mark(frame + step, -step)
    return origin is not None and bool(track.entries.within(track.to_mark(origin, step, length)))


def _is_apart(leg: Leg, others: Iterable[Leg]) -> bool:
    return not any(overlap(leg.frames, other.frames) for other in others)


def _repair_leg(track: Track, span: range) -> Leg | None:
    step = span.step
    behind, ahead = track.next_anchor(span.start, -step), track.next_anchor(span.start, step)
    far = None if ahead is None or track.entries[ahead].absent else track.entries[ahead].box
    if far and ahead is not None and behind is not None and not track.entries[behind].absent:
        origin, frames = behind, range(behind + step, ahead, step)
    elif (trusted := last_trusted(track, span.start - step, step)) is not None:
        origin, frames, far = trusted, range(trusted + step, span.stop, step), None
    else:
        return None
    stale = track.entries.within(frames)
    drifted = frozenset(other.start for other in track.stale if other.start in frames)
    box, patient = track.entries[origin].box, ahead is not None
    return Leg(origin, box, frames, far, stale=stale, drifted=drifted, patient=patient)
