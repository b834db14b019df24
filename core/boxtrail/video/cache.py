"""A cache that is capped in bytes."""

from collections import OrderedDict
from typing import Generic, TypeVar

T = TypeVar("T")


class FrameCache(Generic[T]):
    """Keeps the most recently used frames, and the newest even if it alone is over the cap."""

    def __init__(self, cap: int) -> None:
        self.cap, self.used = cap, 0
        self._items: OrderedDict[int, tuple[T, int]] = OrderedDict()

    def get(self, number: int) -> T | None:
        if number not in self._items:
            return None
        self._items.move_to_end(number)
        return self._items[number][0]

    def put(self, number: int, frame: T, size: int) -> None:
        if self.get(number) is not None:
            return
        self._items[number] = frame, size
        self.used += size
        while self.used > self.cap and len(self._items) > 1:
            self.used -= self._items.popitem(last=False)[1][1]
