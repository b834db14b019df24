"""Sharing the processor's cores out among the parts of a run.

A frame is many small steps, which a second thread hardly speeds up. Two objects or two gaps side
by side, each in a lane of its own, go about 1.4 times as fast on two cores.
"""

import heapq
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple, Self, TypeVar

from boxtrail.assist.plan import Plan
from boxtrail.tracking.interface import Tracker

MAX_LANES = 4
"""More would mostly wait for Python's interpreter lock."""
Item = TypeVar("Item")


class Place(NamedTuple):
    """Where in the video a stream is. The lowest goes on next."""

    backward: bool = False
    frame: int = 0
    turn: int = 0


class Crew(NamedTuple):
    lanes: int
    threads: int
    """In each lane. The boxes depend on it, by their rounding."""

    @classmethod
    def of(cls, plans: Sequence[Plan], tracker: Tracker) -> Self:
        gaps = len(plans[0].legs) if len(plans) == 1 and plans[0].is_all_gaps else 1
        lanes = min(max(len(plans), gaps), tracker.cores, MAX_LANES)
        spare = lanes == 1  # For the decoder and the window.
        return cls(lanes, max((tracker.cores - spare) // lanes, 1))

    def pool(self, tracker: Tracker) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.lanes, "boxtrail-lane", tracker.keep_to, (self.threads,))

    def merged(
        self, streams: Sequence[Iterator[tuple[Place, Item]]], tracker: Tracker, slack: float
    ) -> Generator[Item]:
        """Their items by place. Streams run side by side while they are within `slack` frames."""
        waiting = [(Place(frame=-1), at) for at in range(len(streams))]
        running: deque[tuple[Place, int, Future[tuple[Place, Item] | None]]] = deque()

        def start() -> None:
            while waiting and len(running) < 2 * self.lanes - 1:
                place, at = waiting[0]
                first = min((other for other, *_ in running), default=place)
                apart = abs(place.frame - first.frame) > slack or place.turn > first.turn
                if apart or place.backward != first.backward:
                    return
                running.append((*heapq.heappop(waiting), pool.submit(next, streams[at], None)))

        pool = self.pool(tracker)
        try:
            start()
            while running:
                _, at, future = running.popleft()
                if done := future.result():
                    heapq.heappush(waiting, (done[0], at))
                start()
                if done:
                    yield done[1]
        finally:
            pool.shutdown(cancel_futures=True)
