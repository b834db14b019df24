"""Following an object over a leg, and telling when it is lost."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from boxtrail.assist.cuts import CutDetector
from boxtrail.assist.plan import Leg
from boxtrail.document.track import Entry, Source
from boxtrail.geometry import Box, Size, blend
from boxtrail.tracking.interface import Result, picture_size
from boxtrail.video import Picture

LOW_CONFIDENCE = 0.2
PATIENCE = 15
"""A run pauses after this many frames in a row on which the object is lost."""
BLINK = 2
"""A loss this short is bridged even at the picture's edge."""
EDGE = 0.15
"""A box is at the picture's edge within this share of its own side."""
MAX_JUMP = 1.5
"""Found again more box sides away than this, it is as often a look-alike as the object."""
MIN_IN_VIEW = 0.6
"""The object is lost once its share in view falls to this much of what it was when drawn."""


@dataclass(frozen=True)
class Pause:
    frame: int  # the first that needs the user
    reason: str


@dataclass(frozen=True)
class Step:
    """What a run has to show and to store after one frame."""

    frame: int
    picture: Picture
    entries: Mapping[int, Entry]
    done: range = range(0)
    """Frames that are no longer stale, though they may get no new entry."""
    pause: Pause | None = None
    result: Result | None = None


def _in_view(box: Box, size: Size) -> float:
    return box.clipped(size).area / box.area


def _at_edge(box: Box, size: Size) -> bool:
    across = min(box.x, size.width - box.right) / box.w
    down = min(box.y, size.height - box.bottom) / box.h
    return min(across, down) < EDGE


def _is_far(box: Box, other: Box) -> bool:
    return math.dist(box.centre, other.centre) > MAX_JUMP * math.sqrt(other.area)


def sighting(result: Result, leg: Leg, size: Size, run: int) -> Entry:
    """The tracker's own word on a frame."""
    leaving = _in_view(result.box, size) <= MIN_IN_VIEW * _in_view(leg.box, size)
    lost = leaving or result.confidence < LOW_CONFIDENCE
    scores = result.confidence, result.branch_scores, result.updated, result.measures
    return Entry(result.box.clipped(size), Source.TRACKED, lost, run, *scores)


def bridged(lost: Mapping[int, Entry], before: Box, after: Box, size: Size) -> dict[int, Entry]:
    """Straight-line boxes for consecutive lost frames, unless the object was out of the picture."""
    at_edge = _at_edge(before, size), _at_edge(after, size)
    if (len(lost) > BLINK and all(at_edge)) or (len(lost) >= PATIENCE and any(at_edge)):
        return dict(lost)
    return {
        frame: replace(
            entry,
            box=blend(before, after, at / (len(lost) + 1)),
            source=Source.INTERPOLATED,
            absent=False,
        )
        for at, (frame, entry) in enumerate(lost.items(), 1)
    }


def follow(leg: Leg, seen: Iterable[tuple[int, Picture, Entry]]) -> Iterator[Step]:
    """Track to the leg's end, or to a pause. A short loss is bridged once the object is back."""
    last, lost, cuts = leg.box, dict(leg.guesses), CutDetector()
    excused = len(lost)  # The user has seen these guesses, and asked to search on.
    for frame, picture, entry in seen:
        size = picture_size(picture)
        if cuts.is_cut(picture):
            pause = Pause(frame, "The picture changed abruptly")
        elif entry.absent and len(lost) + 1 >= PATIENCE + excused:
            cause = (
                "The object seems to have left the picture"
                if _at_edge(last, size)
                else "The score stayed low"
            )
            pause = Pause(next(iter(lost)), cause)
        elif entry.absent:
            lost[frame] = entry
            yield Step(frame, picture, {frame: entry})
            continue
        elif lost and not excused and _is_far(entry.box, last):
            pause = Pause(frame, "The tracker lost the object and jumped to something like it")
        else:
            yield Step(frame, picture, {**bridged(lost, last, entry.box, size), frame: entry})
            last, lost, excused = entry.box, {}, 0
            continue
        # Stale boxes that a repair cannot reach are no better than guesses.
        beyond = range(frame, leg.frames.stop, leg.frames.step)
        unreached = {f: old for f, old in leg.stale.items() if f in beyond}
        guesses = {f: replace(e, absent=True) for f, e in {**unreached, frame: entry}.items()}
        yield Step(frame, picture, guesses, beyond if unreached else range(0), pause)
        return
