"""Runs of consecutive frames. A span is a `range` with a step of 1 or, going backward, -1."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

LISTED = 6
END = 2**31 - 1
"""Past the last frame of any video."""


def spans_of(frames: Iterable[int]) -> list[range]:
    numbers = np.sort(frames if isinstance(frames, np.ndarray) else np.fromiter(frames, int))
    firsts = numbers[np.diff(numbers, prepend=-END) > 1]
    lasts = numbers[np.diff(numbers, append=END) > 1]
    return list(map(range, firsts.tolist(), (lasts + 1).tolist()))


def ascending(span: range) -> range:
    return span[:: span.step]


def overlap(span: range, other: range) -> range:
    """The frames of `span` that `other` has too, in the order of `span`."""
    one, other = ascending(span), ascending(other)
    return range(max(one.start, other.start), min(one.stop, other.stop))[:: span.step]


def without(spans: Iterable[range], cut: range) -> Iterator[range]:
    """What is left of each span, still in its own direction."""
    cut = ascending(cut)
    for span in spans:
        frames = ascending(span)
        below = range(frames.start, min(frames.stop, cut.start))
        above = range(max(frames.start, cut.stop), frames.stop)
        yield from (part[:: span.step] for part in ((below, above) if cut else (frames,)) if part)


def united(spans: Iterable[range]) -> tuple[range, ...]:
    """The same frames as the fewest ascending spans, in order."""
    found: list[range] = []
    for span in sorted(map(ascending, filter(None, spans)), key=lambda span: span.start):
        if found and span.start <= found[-1].stop:
            found[-1] = range(found[-1].start, max(found[-1].stop, span.stop))
        else:
            found.append(span)
    return tuple(found)


def switched(spans: Iterable[range], span: range, on: bool) -> tuple[range, ...]:
    """With the frames of `span` added, or taken out."""
    return united([*spans, span] if on else without(spans, span))


def covered(frames: NDArray[np.integer], spans: Iterable[range]) -> NDArray[np.bool_]:
    """For each frame, whether it is in one of the spans."""
    edges = np.array([edge for span in united(spans) for edge in (span.start, span.stop)])
    return edges.searchsorted(frames, "right") % 2 == 1  # type: ignore[no-any-return]


def span_text(span: range) -> str:
    return f"{span[0]}–{span[-1]}" if len(span) > 1 else str(span[0])


def describe(frames: Iterable[int]) -> str:
    """Such as "frames 3, 10–19"."""
    spans = [frames] if isinstance(frames, range) and frames.step == 1 else spans_of(frames)
    names = ", ".join(map(span_text, spans[:LISTED]))
    more = sum(map(len, spans[LISTED:]))
    word = "frame" if sum(map(len, spans)) == 1 else "frames"
    return f"{word} {names}" + (f" and {more} more" if more else "")
