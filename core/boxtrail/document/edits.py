"""Each thing that a user or a run can do to a track, worked out as a `Change`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from boxtrail.document.spans import spans_of, without
from boxtrail.document.track import Change, Entry, Track
from boxtrail.geometry import Box


def _settled(track: Track, spans: Iterable[range]) -> tuple[range, ...]:
    stale = track.stale
    for span in spans:
        stale = tuple(without(stale, span))
    return stale


def draw(track: Track, frame: int, box: Box, length: int) -> Change:
    """Make a keyframe. Beside machine boxes it is a correction, and both its gaps turn stale."""
    stale = _settled(track, [range(frame, frame + 1)])
    gaps = [track.gap(frame, step, length) for step in (1, -1)]
    ends = [next((f for f in reversed(gap) if f in track.entries), None) for gap in gaps]
    if ends == [None, None]:
        return Change(track.id, {frame: Entry(box)}, stale)
    for gap, end in zip(gaps, ends, strict=True):
        if gap.stop not in track.entries:
            gap = range(gap.start, gap.start if end is None else end + gap.step, gap.step)
        if gap and not (gap.step < 0 and track.is_outside(gap.start)):
            stale = (gap, *(span for span in stale if span != gap))
    return Change(track.id, {frame: Entry(box)}, stale)


def confirm(track: Track, frame: int) -> Change:
    """Make a keyframe of a machine box that is right as it is."""
    settled = _settled(track, [range(frame, frame + 1)])
    return Change(track.id, {frame: Entry(track.entries[frame].box)}, settled)


def check(track: Track, frames: Iterable[int], checked: bool = True) -> Change:
    """Accept the machine boxes that an export would hold on these frames, or take that back."""
    entries = {
        frame: replace(entry, checked=checked)
        for frame in frames
        if (entry := track.entries.get(frame))
        and entry.checked != checked
        and not (entry.is_mark or entry.absent or track.is_stale(frame))
    }
    return Change(track.id, entries, track.stale)


def mark_outside(track: Track, frame: int, length: int) -> Change:
    """The object is gone from this frame until the next keyframe."""
    cleared = erase(track, frame, length, onward=True)
    mark = Entry(Box(0.0, 0.0, 0.0, 0.0), absent=True)
    return Change(track.id, {**cleared.entries, frame: mark}, cleared.stale)


def erase(track: Track, frame: int, length: int, onward: bool = False) -> Change:
    """A frame's entry and, with `onward`, the machine boxes up to the next mark.

    Those also go with a keyframe that ended an outside stretch, which now runs on over them.
    """
    onward = onward or track.is_outside(frame - 1)
    frames = range(frame, track.to_mark(frame, 1, length).stop if onward else frame + 1)
    entries = {number: None for number in frames if number in track.entries}
    return Change(track.id, entries, _settled(track, [frames]))


def replace_all(track: Track, boxes: Mapping[int, Box]) -> Change:
    """An import: its boxes are keyframes."""
    drawn = {frame: Entry(box) for frame, box in boxes.items()}
    return Change(track.id, {**dict.fromkeys(track.entries), **drawn}, ())


def take_results(track: Track, entries: Mapping[int, Entry], done: Iterable[range]) -> Change:
    """A run's boxes, but for anchors and outside frames. They and `done` are not stale."""
    allowed = {
        frame: entry
        for frame, entry in entries.items()
        if not (track.is_outside(frame) or ((old := track.entries.get(frame)) and old.is_anchor))
    }
    return Change(track.id, allowed, _settled(track, [*spans_of(allowed), *done]))
