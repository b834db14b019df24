"""Plain linear interpolation."""

import math
from collections.abc import Iterable

from boxtrail.assist.doubt import Signs, doubt_from
from boxtrail.assist.plan import Leg
from boxtrail.document import edits
from boxtrail.document.entry import Entry, Source
from boxtrail.document.track import Track
from boxtrail.geometry import Box, blend


def straight_line(leg: Leg) -> list[Box]:
    assert leg.far
    steps = len(leg.frames) + 1
    return [blend(leg.box, leg.far, at / steps) for at in range(1, steps)]


def gap_signs(leg: Leg) -> list[Signs]:
    """What each frame's place in the gap, and the gap's two ends, tell by themselves."""
    assert leg.far
    steps, near, far = len(leg.frames) + 1, leg.box, leg.far
    ends = {
        "travel": math.log1p(math.dist(near.centre, far.centre) / (near.area * far.area) ** 0.25),
        "reshaping": abs(math.log(near.w / near.h * far.h / far.w)) ** 0.5,
    }
    return [{"remoteness": math.log(at * (steps - at) / steps), **ends} for at in range(1, steps)]


def interpolate(track: Track, legs: Iterable[Leg]) -> Track:
    """A gap that ends at an outside mark has no line, and stays as it is."""
    entries = {
        frame: Entry(box, Source.INTERPOLATED, doubt=doubt_from("line", signs))
        for leg in legs
        if leg.far
        for frame, box, signs in zip(leg.frames, straight_line(leg), gap_signs(leg), strict=True)
    }
    return edits.take_results(track, entries, [])


def was_line(leg: Leg) -> bool:
    """The boxes that await this repair came from plain interpolation, so theirs should too."""
    lines = (e.run is None and e.source is Source.INTERPOLATED for e in leg.stale.values())
    return bool(leg.far and leg.stale) and all(lines)
