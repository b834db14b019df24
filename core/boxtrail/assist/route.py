"""The best route through a gap: on each frame one pass's box, or none where all are blind."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from boxtrail.assist.plan import Leg
from boxtrail.document.entry import Entry
from boxtrail.geometry import Box
from boxtrail.odds import logit

BLIND = -3.0
"""What a frame with no box is worth. A box is worth its log-odds of being right."""
NEARNESS = 8.0
"""A pass is worth this much more at its own end than at the other."""
JUMP, SWITCH = 4.0, 2.0
"""The cost of moving one box side in a frame, and its factor on changing passes."""


class _Route(NamedTuple):
    worth: float
    box: Box  # the last that it has
    seen_at: int
    side: int | None
    entry: Entry | None = None
    before: "_Route | None" = None

    def to(self, box: Box, at: int, side: int) -> float:
        """Its worth after a move. As in a random walk, a longer time allows a longer one."""
        sides = math.dist(box.centre, self.box.centre) / math.pow(box.area * self.box.area, 0.25)
        pace = sides / math.sqrt(at - self.seen_at)
        cost = JUMP * (pace**2 if pace < 1 else 2 * pace - 1)
        return self.worth - cost * (1 if side == self.side else SWITCH)


def best_route(leg: Leg, passes: Sequence[Mapping[int, Entry]]) -> list[Entry | None]:
    """By dynamic programming. The passes are from the leg's origin and its far end in turn."""
    assert leg.far
    routes, end = [_Route(0.0, leg.box, 0, 0)], len(leg.frames) + 1
    for at, frame in enumerate(leg.frames, 1):
        best = max(routes, key=lambda route: route.worth)
        longer = [_Route(best.worth + BLIND, best.box, best.seen_at, None, None, best)]
        for side, sightings in enumerate(passes):
            if (entry := sightings.get(frame)) and not entry.absent:
                own = NEARNESS * (0.5 - abs(side % 2 - at / end)) - logit(entry.doubt or 0)
                worths = [route.to(entry.box, at, side) for route in routes]
                before = routes[worths.index(max(worths))]
                longer.append(_Route(max(worths) + own, entry.box, at, side, entry, before))
        routes = longer
    worths = [route.to(leg.far, end, 1) for route in routes]
    route, entries = routes[worths.index(max(worths))], []
    while route.before:
        entries.append(route.entry)
        route = route.before
    return entries[::-1]
