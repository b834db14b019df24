"""Following an object over a leg, and telling when it is lost."""

import math
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from boxtrail.assist.cuts import CutDetector
from boxtrail.assist.doubt import FOUND, LOST, Signs, doubt_from, signs_of
from boxtrail.assist.plan import Leg
from boxtrail.document.entry import Entry, Source
from boxtrail.geometry import Box, Size, blend
from boxtrail.tracking.interface import Result, picture_size
from boxtrail.video import Pixels

PATIENCE = 4
"""A run pauses after this many frames in a row on which the object is lost."""
SEARCH = 15
"""The same when the user has asked it to search on."""
BLINK = 2
"""A loss this short is bridged even at the picture's edge."""
EDGE = 0.15
"""A box is at the picture's edge within this share of its own side."""
MAX_JUMP = 1.5
"""Found again more box sides away than this, it is as often a look-alike as the object."""
MIN_IN_VIEW = 0.6
"""The object is lost once its share in view falls to this much of what it was when drawn."""
Results = Generator[tuple[int, Pixels, Result]]


@dataclass(frozen=True)
class Pause:
    frame: int  # the first that needs the user
    reason: str


@dataclass(frozen=True)
class Step:
    """What a run has to show and to store after one frame."""

    frame: int
    picture: Pixels | None
    """Each frame of a leg comes with its picture once. Further work on it has none."""
    entries: Mapping[int, Entry]
    done: range = range(0)
    """Frames that are no longer stale, though they may get no new entry."""
    pause: Pause | None = None
    result: Result | None = None
    signs: Mapping[int, Signs] = field(default_factory=dict)
    """What the doubt of each entry of a filled gap came from."""


def _in_view(box: Box, size: Size) -> float:
    return box.clipped(size).area / box.area


def _at_edge(box: Box, size: Size) -> bool:
    across = min(box.x, size.width - box.right) / box.w
    down = min(box.y, size.height - box.bottom) / box.h
    return min(across, down) < EDGE


def _is_far(box: Box, other: Box) -> bool:
    return math.dist(box.centre, other.centre) > MAX_JUMP * math.sqrt(other.area)


def sighting(result: Result, model: str, run: int) -> Entry:
    """The tracker's own word on a frame: absent where it saw nothing."""
    scores = result.confidence, result.branch_scores, result.updated, result.measures
    doubt = doubt_from(model, signs_of(result))
    return Entry(result.box, Source.TRACKED, not result.seen, run, *scores, doubt)


def judged(result: Result, tracker: str, run: int, leg: Leg, size: Size) -> Entry:
    """The same within the picture, and absent by its doubt or for leaving the picture."""
    entry = sighting(result, tracker, run)
    leaving = _in_view(entry.box, size) <= MIN_IN_VIEW * _in_view(leg.box, size)
    return replace(entry, box=entry.box.clipped(size), absent=leaving or (entry.doubt or 0) > LOST)


def was_out(frames: int, before: Box, after: Box, size: Size) -> bool:
    """An object that was lost for this long between these boxes seems to have left the picture."""
    at_edge = _at_edge(before, size), _at_edge(after, size)
    return (frames > BLINK and all(at_edge)) or (frames >= SEARCH and any(at_edge))


def _bridged(lost: Mapping[int, Entry], before: Box, after: Box, size: Size) -> dict[int, Entry]:
    """Straight-line boxes for consecutive lost frames, unless the object was out of the picture."""
    if was_out(len(lost), before, after, size):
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


def follow(leg: Leg, seen: Iterable[tuple[int, Pixels, Entry]]) -> Iterator[Step]:
    """Track to the leg's end, or to a pause. A short loss is bridged once the object is back."""
    last, lost, cuts = leg.box, dict(leg.guesses), CutDetector()
    excused = len(lost)  # The user has seen these guesses, and asked to search on.
    for frame, picture, entry in seen:
        size = picture_size(picture)
        if lost and (entry.doubt or 0) > FOUND:
            entry = replace(entry, absent=True)
        allowed = excused + SEARCH if excused else PATIENCE
        if cuts.is_cut(picture):
            pause = Pause(frame, "The picture changed abruptly")
        elif entry.absent and len(lost) + 1 >= allowed and not leg.patient:
            cause = (
                "The object seems to have left the picture"
                if _at_edge(last, size)
                else "The tracker lost the object"
            )
            pause = Pause(next(iter(lost)), cause)
        elif entry.absent:
            lost[frame] = entry
            yield Step(frame, picture, {frame: entry})
            continue
        elif lost and not (excused or leg.patient) and _is_far(entry.box, last):
            pause = Pause(frame, "The tracker lost the object and jumped to something like it")
        else:
            yield Step(frame, picture, {**_bridged(lost, last, entry.box, size), frame: entry})
            last, lost, excused = entry.box, {}, 0
            continue
        # Stale boxes that a repair cannot reach are no better than guesses.
        beyond = range(frame, leg.frames.stop, leg.frames.step)
        unreached = {f: old for f, old in leg.stale.items() if f in beyond}
        guesses = {f: replace(e, absent=True) for f, e in {**unreached, frame: entry}.items()}
        yield Step(frame, picture, guesses, beyond if unreached else range(0), pause)
        return
