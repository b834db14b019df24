"""Handing results on at a pace that their receiver can keep."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

BATCH_SECONDS = 1 / 20
"""Storing and painting take processor time from the tracker, so frames are not sent one by one."""
Item = TypeVar("Item")


def in_batches(items: Iterable[Item], seconds: float = BATCH_SECONDS) -> Iterator[list[Item]]:
    """The first item at once, and then whatever each span of `seconds` brings.

    What came before a failure is given before the failure is raised.
    """
    waiting: list[Item] = []
    sent_at = 0.0
    try:
        for item in items:
            waiting.append(item)
            if (now := time.perf_counter()) - sent_at >= seconds:
                batch, waiting, sent_at = waiting, [], now
                yield batch
    finally:
        if waiting:
            yield waiting
