"""Decoding ahead of a consumer."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

AHEAD = 3
Frame = TypeVar("Frame")


def prefetched(
    read: Callable[[int], Frame], numbers: Iterable[int]
) -> Generator[tuple[int, Frame]]:
    """The frames in this order, read on a thread that has the video until this is closed."""
    pool = ThreadPoolExecutor(1, "boxtrail-decode")
    jobs = ((number, pool.submit(read, number)) for number in numbers)
    try:
        waiting = deque(islice(jobs, AHEAD))
        while waiting:
            number, job = waiting.popleft()
            waiting.extend(islice(jobs, 1))
            yield number, job.result()
    finally:
        pool.shutdown(cancel_futures=True)
