"""A track's entries, in pages that never change.

An edit makes new pages for the frames that it touches and shares the rest. So its cost does not
grow with the track, undo just keeps the old value, and any thread may read a snapshot.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from boxtrail.document.entry import Entry
from boxtrail.document.records import Frames, Records, entry_of, in_order, record_type, records_of
from boxtrail.document.spans import ascending

PAGE = 128
"""Page n has the entries of frames n × PAGE up to the next page's. The project file fixes it."""
NOTHING: Records = np.zeros(0, record_type())


class Entries(Mapping[int, Entry]):
    def __init__(self, pages: Mapping[int, Records] | None = None) -> None:
        self.pages = {number: page for number, page in sorted((pages or {}).items()) if len(page)}

    @classmethod
    def of(cls, entries: Mapping[int, Entry] | Records) -> Self:
        records = entries if isinstance(entries, np.ndarray) else records_of(entries)
        numbers, starts = np.unique(records["frame"] // PAGE, return_index=True)
        return cls(dict(zip(numbers.tolist(), np.split(records, starts)[1:], strict=True)))

    @cached_property
    def frames(self) -> Frames:
        return self.column("frame")

    def column(self, name: str) -> NDArray[Any]:
        return np.concatenate([page[name] for page in (NOTHING, *self.pages.values())])

    def records(self) -> Records:
        """A copy, which the caller may change."""
        return np.concatenate([NOTHING, *self.pages.values()])

    def __len__(self) -> int:
        return len(self.frames)

    def __bool__(self) -> bool:
        return bool(self.pages)

    def __iter__(self) -> Iterator[int]:
        return map(int, self.frames)

    def __getitem__(self, frame: int) -> Entry:
        page = self.pages[frame // PAGE]
        at = page["frame"].searchsorted(frame)
        if at == len(page) or (values := page[at].item())[0] != frame:
            raise KeyError(frame)
        return entry_of(values)

    def __repr__(self) -> str:
        return f"Entries({dict(self)})"

    def within(self, span: range) -> "Entries":
        return self._part(ascending(span), inside=True)

    def without(self, span: range) -> "Entries":
        return self._part(ascending(span), inside=False)

    def overlaid(self, new: "Entries") -> "Entries":
        """These entries, and the new ones in their place on the same frames."""
        pages = {
            number: in_order(page, self.pages[number]) if number in self.pages else page
            for number, page in new.pages.items()
        }
        return Entries(self.pages | pages) if new else self

    def _part(self, span: range, inside: bool) -> "Entries":
        """Itself, where that is all of it."""
        first, last = span.start // PAGE, (span.stop - 1) // PAGE
        pages = {n: page for n, page in self.pages.items() if (first <= n <= last) == inside}
        for number in {first, last} & self.pages.keys():
            page = self.pages[number]
            kept = ((span.start <= page["frame"]) & (page["frame"] < span.stop)) == inside
            pages[number] = page if kept.all() else page[kept]
        same = all(pages.get(number) is page for number, page in self.pages.items())
        return self if same else Entries(pages)
