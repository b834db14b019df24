"""Turning noisy sightings into a path that meets both ends of a gap.

What is smoothed is the departure from the straight line, which is 0 at both ends.
"""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from boxtrail.assist.line import straight_line
from boxtrail.assist.plan import Leg
from boxtrail.document.spans import spans_of
from boxtrail.geometry import Box, blend, iou

Array = NDArray[np.float64]
SIZE_STIFFNESS, SIZE_TRUST = 12.0, 0.8
CENTRE_STIFFNESS, CALM = 1e-5, 0.003
"""Centres are smoothed by CENTRE_STIFFNESS / (mean squared acceleration + CALM)², in box sides:
a shaking camera is no noise."""
STRAIGHT_IOU = 0.9, 0.75
"""A path with this mean and this least overlap with the line differs from it by noise alone."""
BELIEVED = 0.1
"""Around blind frames, only boxes with less doubt count as evidence."""
LAGGING_IOU = 0.3
ON_COURSE = 0.7
"""A box keeps to the line's course with this share of it inside the nearest of the line's."""


def _coordinates(boxes: Sequence[Box]) -> Array:
    """[N, 4]: centres and log sizes."""
    values = np.array(boxes, float)
    return np.hstack([values[:, :2] + values[:, 2:] / 2, np.log(values[:, 2:])])


def _filtered(values: Array, slope: float, bend: Array | float) -> Array:
    """Least squares with these penalties on each column's slope and bends, and 0 at both ends.

    Mirrored with its sign changed, a column is a sum of sines, and each is damped by itself.
    """
    odd = np.vstack([values, -values[-2:0:-1]])
    rates = 2 - 2 * np.cos(2 * np.pi * np.fft.rfftfreq(len(odd)))[:, None]
    damped = np.fft.rfft(odd, axis=0) / (1 + slope * rates + bend * rates**2)
    return np.fft.irfft(damped, len(odd), axis=0)[: len(values)]


def smoothed(leg: Leg, sightings: Sequence[Box | None]) -> list[Box]:
    """Frames with no sighting are spanned by the shortest way."""
    assert leg.far
    straight = _coordinates([leg.box, *straight_line(leg), leg.far])
    seen = {at: box for at, box in enumerate([leg.box, *sightings, leg.far]) if box}
    known = _coordinates(list(seen.values())) - straight[list(seen)]
    away = np.transpose([np.interp(range(len(straight)), list(seen), axis) for axis in known.T])
    sides = np.exp(straight[:, 2:])
    shifts = away[:, :2] / sides
    roughness = (np.diff(shifts, 2, axis=0) ** 2).clip(max=1).mean(0)
    shifts = _filtered(shifts, 0, CENTRE_STIFFNESS / (roughness + CALM) ** 2)
    growths = _filtered(away[:, 2:], SIZE_STIFFNESS, 0) * SIZE_TRUST
    path = np.hstack([straight[:, :2] + shifts * sides, sides * np.exp(growths)])
    return [Box.from_centre(*row) for row in path[1:-1].tolist()]


def straightened(leg: Leg, path: list[Box], doubts: Sequence[float]) -> list[Box]:
    """The straight line, unless the path shows that the motion was not straight.

    As an object goes behind something, a pass clings to the part that still shows. So around blind
    frames, whose doubt is 1, a path may lag or lead a little if it keeps to the line's course.
    """
    line, (mean, least) = straight_line(leg), STRAIGHT_IOU
    judged = dict(enumerate(map(iou, path, line)))
    for span in spans_of(at for at, overlap in judged.items() if overlap < mean or doubts[at] == 1):
        believed = (at for at in span if doubts[at] < BELIEVED)
        lagging = (judged[at] >= LAGGING_IOU and _is_on_course(leg, path[at]) for at in believed)
        if any(doubts[at] == 1 for at in span) and all(lagging):
            for at in span:
                del judged[at]
    kept = judged.values()
    evidence = sum(at in judged or doubt < BELIEVED for at, doubt in enumerate(doubts))
    fits = not kept or (fmean(kept) >= mean and min(kept) >= least)
    return line if fits and 4 * evidence >= len(path) else path


def _is_on_course(leg: Leg, box: Box) -> bool:
    assert leg.far
    course, come = (np.subtract(to.centre, leg.box.centre) for to in (leg.far, box))
    share = float(np.clip(come @ course / max(course @ course, 1e-9), 0, 1))
    return box.intersection(blend(leg.box, leg.far, share)).area >= ON_COURSE * box.area
