"""Entries as the records of a numpy array, which is also how the project file holds them."""

import json
import math
import struct
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boxtrail.document.entry import Entry, Source
from boxtrail.geometry import Box

Records = NDArray[np.void]
"""In the order of their frames."""
Frames = NDArray[np.integer]
Flags = NDArray[np.bool_]
SOURCES = tuple(Source)
DRAWN, TRACKED, INTERPOLATED = range(len(SOURCES))


@cache
def record_type(detail: int = 1) -> np.dtype[np.void]:
    """`detail` is the bytes for what only the plots need. No run is 0, and no figure is NaN."""
    flags = [("source", "u1"), ("absent", "?"), ("checked", "?")]
    figures = [("run", "<i4"), ("confidence", "<f8"), ("doubt", "<f8")]
    return np.dtype(
        [("frame", "<i4"), ("box", "<f8", 4), *flags, *figures, ("detail", f"S{detail}")]
    )


def plain_records(frames: ArrayLike, boxes: ArrayLike, sources: ArrayLike = DRAWN) -> Records:
    """Boxes that no run of ours gave."""
    records = np.zeros(np.size(frames), record_type())
    records["frame"], records["box"] = frames, np.reshape(boxes, (-1, 4))
    records["source"], records["confidence"], records["doubt"] = sources, np.nan, np.nan
    return records


def outside_records(frames: ArrayLike) -> Records:
    records = plain_records(frames, np.zeros(4))
    records["absent"] = True
    return records


def in_order(*parts: Records) -> Records:
    """Of several records for one frame, the first stays."""
    records = np.concatenate(parts)
    return records[np.unique(records["frame"], return_index=True)[1]]


def records_of(entries: Mapping[int, Entry]) -> Records:
    values: list[tuple[Any, ...]] = [
        (
            *(frame, e.box, SOURCES.index(e.source), e.absent, e.checked, e.run or 0),
            *(math.nan if figure is None else figure for figure in (e.confidence, e.doubt)),
            _detail(e),
        )
        for frame, e in sorted(entries.items())
    ]
    return np.array(values, record_type(max([1, *(len(value[-1]) for value in values)])))


def entry_of(values: tuple[Any, ...]) -> Entry:
    """From a record's fields."""
    _, box, source, absent, checked, run, confidence, doubt, detail = values
    count, flags = struct.unpack_from("<HH", detail) if detail else (0, 0)
    end = 4 + 8 * count
    return Entry(
        Box(*box.tolist()),
        SOURCES[source],
        absent,
        run or None,
        None if math.isnan(confidence) else confidence,
        struct.unpack(f"<{count}d", detail[4:end]),
        struct.unpack(f"{flags}?", detail[end : end + flags]),
        json.loads(detail[end + flags :].decode()) if detail else {},
        None if math.isnan(doubt) else doubt,
        checked,
    )


def _detail(entry: Entry) -> bytes:
    """It ends with the JSON, as numpy would drop zero bytes at the end."""
    scores, updated = entry.branch_scores, entry.updated
    if not (scores or updated or entry.measures):
        return b""
    packed = struct.pack(f"<HH{len(scores)}d", len(scores), len(updated), *scores)
    return packed + bytes(updated) + json.dumps(entry.measures).encode()
