"""Runs of consecutive frames. A span is a `range` with a step of 1 or, going backward, -1."""

from collections.abc import Iterable, Iterator
from itertools import groupby

LISTED = 6


def spans_of(frames: Iterable[int]) -> list[range]:
    groups = groupby(enumerate(sorted(frames)), lambda pair: pair[1] - pair[0])
    runs = ([frame for _, frame in group] for _, group in groups)
    return [range(run[0], run[-1] + 1) for run in runs]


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


def describe(frames: Iterable[int]) -> str:
    """Such as "frames 3, 10–19"."""
    spans = spans_of(frames)
    names = [f"{s[0]}–{s[-1]}" if len(s) > 1 else str(s[0]) for s in spans[:LISTED]]
    more = sum(map(len, spans[LISTED:]))
    word = "frame" if sum(map(len, spans)) == 1 else "frames"
    return f"{word} {', '.join(names)}" + (f" and {more} more" if more else "")
