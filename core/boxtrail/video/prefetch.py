"""Decoding ahead of a consumer."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from boxtrail.video.base import Picture, Video

AHEAD = 3


def prefetched(video: Video, numbers: Iterable[int]) -> Generator[tuple[int, Picture]]:
    """The frames in this order, decoded on a thread that has `video` until this is closed."""
    pool = ThreadPoolExecutor(1, "boxtrail-decode")
    jobs = ((number, pool.submit(video.__getitem__, number)) for number in numbers)
    try:
        waiting = deque(islice(jobs, AHEAD))
        while waiting:
            number, job = waiting.popleft()
            waiting.extend(islice(jobs, 1))
            yield number, job.result()
    finally:
        pool.shutdown(cancel_futures=True)
