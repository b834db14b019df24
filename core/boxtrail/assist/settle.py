"""Making one set of boxes from the passes over a gap."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from boxtrail.assist.crowd import Surroundings
from boxtrail.assist.doubt import doubt_from
from boxtrail.assist.follow import Step, was_out
from boxtrail.assist.passes import agree
from boxtrail.assist.plan import Leg
from boxtrail.assist.route import best_route
from boxtrail.assist.signs import disagreement, filled_signs
from boxtrail.assist.smoothing import smoothed, straightened
from boxtrail.assist.steadying import steadied
from boxtrail.document.entry import Entry, Source
from boxtrail.document.spans import spans_of
from boxtrail.geometry import Box, Size, iou

Sightings = Mapping[int, Entry]
BLENDED_IOU = 0.3


def settle(
    leg: Leg, passes: Sequence[Sightings], size: Size, around: Surroundings | None = None
) -> Step:
    """The passes are from the leg's origin and from its far end in turn."""
    chosen = best_route(leg, passes)
    rows = [[sightings.get(frame) for sightings in passes] for frame in leg.frames]
    seen = [
        _blended(entry, row, at / (len(rows) + 1)) if entry else None
        for at, (entry, row) in enumerate(zip(chosen, rows, strict=True), 1)
    ]
    doubts = [entry.doubt or 0 if entry else 1 for entry in chosen]
    path = straightened(leg, smoothed(leg, seen), doubts)
    if around:
        path = steadied(leg, path, np.array(list(map(disagreement, rows))), around)
    boxes = [_in_view(box, leg, size) for box in path]
    entries = [
        entry if entry and iou(entry.box, box) >= BLENDED_IOU else _blind(row)
        for entry, row, box in zip(chosen, rows, boxes, strict=True)
    ]
    signs = dict(zip(leg.frames, filled_signs(leg, boxes, rows, entries), strict=True))
    settled = {
        frame: replace(entry, box=box, doubt=doubt_from("fill", signs[frame]))
        for frame, entry, box in zip(leg.frames, entries, boxes, strict=True)
    }
    for frame in _out_of_view(leg, settled, size):
        settled[frame] = replace(settled[frame], absent=True)
    return Step(leg.frames[-1], None, settled, leg.frames, signs=signs)


def _blended(chosen: Entry, row: Sequence[Entry | None], share: float) -> Box:
    """The mean of the sightings that agree with it. Each is a little the better near its end."""
    boxes, weights = zip(
        *(
            (entry.box, 1.5 - abs(side % 2 - share))
            for side, entry in enumerate(row)
            if entry and (entry is chosen or agree(chosen, entry, BLENDED_IOU))
        ),
        strict=True,
    )
    return Box(*np.average(boxes, 0, weights).tolist())


def _blind(row: Sequence[Entry | None]) -> Entry:
    """It keeps the scores of the surest pass."""
    surest = min(filter(None, row), key=lambda entry: entry.doubt or 0)
    return replace(surest, source=Source.INTERPOLATED, absent=False)


def _in_view(box: Box, leg: Leg, size: Size) -> Box:
    """It may reach as far past the picture's edge as a keyframe does."""
    assert leg.far
    bounds = Box.from_corners(
        min(0, leg.box.x, leg.far.x),
        min(0, leg.box.y, leg.far.y),
        max(size.width, leg.box.right, leg.far.right),
        max(size.height, leg.box.bottom, leg.far.bottom),
    )
    return inside if (inside := box.intersection(bounds)).w >= 1 and inside.h >= 1 else box


def _out_of_view(leg: Leg, settled: Sightings, size: Size) -> Iterator[int]:
    """Blind stretches where an earlier run had already lost the object at the picture's edge."""
    boxes = {leg.origin: leg.box, leg.frames.stop: leg.far} | {f: e.box for f, e in settled.items()}
    for span in spans_of(f for f, e in settled.items() if e.source is Source.INTERPOLATED):
        before, after = boxes[span.start - 1], boxes[span.stop]
        lost = any((old := leg.stale.get(frame)) and old.absent for frame in span)
        if lost and before and after and was_out(len(span), before, after, size):
            yield from span
