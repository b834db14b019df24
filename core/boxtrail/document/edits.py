"""Each thing that a user or a run can do to one track's boxes. It gives the track as it is then."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from boxtrail.document.entries import Entries
from boxtrail.document.entry import OUTSIDE, Entry
from boxtrail.document.records import DRAWN, INTERPOLATED, Records, plain_records
from boxtrail.document.spans import covered, spans_of, switched, without
from boxtrail.document.track import Track
from boxtrail.geometry import Box


def _changed(track: Track, entries: Entries, settled: Iterable[range]) -> Track:
    """With these entries, and with the `settled` frames no longer stale."""
    stale = track.stale
    for span in settled if stale else ():
        stale = tuple(without(stale, span))
    same = entries is track.entries and stale == track.stale
    return track if same else replace(track, entries=entries, stale=stale)


def _put(track: Track, frame: int, entry: Entry) -> Track:
    entries = track.entries.overlaid(Entries.of({frame: entry}))
    return _changed(track, entries, [range(frame, frame + 1)])


def draw(track: Track, frame: int, box: Box, length: int) -> Track:
    """Make a keyframe. Beside machine boxes it is a correction, and both its gaps turn stale."""
    drawn = _put(track, frame, Entry(box))
    gaps = [track.gap(frame, step, length) for step in (1, -1)]
    held = [track.entries.within(gap).frames[:: gap.step] for gap in gaps]
    if not any(map(len, held)):
        return drawn
    stale = drawn.stale
    for gap, frames in zip(gaps, held, strict=True):
        if gap.stop not in track.entries:
            gap = range(gap.start, frames[-1] + gap.step if len(frames) else gap.start, gap.step)
        if gap and not (gap.step < 0 and track.is_outside(gap.start)):
            stale = (gap, *(span for span in stale if span != gap))
    return replace(drawn, stale=stale)


def confirm(track: Track, frame: int) -> Track:
    """Make a keyframe of a machine box that is right as it is."""
    return _put(track, frame, Entry(track.entries[frame].box))


def check(track: Track, frames: range, checked: bool = True) -> Track:
    """Accept the machine boxes that an export would hold on these frames, or take that back."""
    found = track.entries.within(frames).records()
    barred = (found["source"] == DRAWN) | found["absent"] | covered(found["frame"], track.stale)
    found = found[~barred & (found["checked"] != checked)]
    found["checked"] = checked
    return _changed(track, track.entries.overlaid(Entries.of(found)), ())


def mark_outside(track: Track, frame: int, length: int) -> Track:
    """The object is gone from this frame until the next keyframe."""
    return _put(erase(track, range(frame, frame + 1), length, onward=True), frame, OUTSIDE)


def mark_occluded(track: Track, frames: range, occluded: bool) -> Track:
    return replace(track, occluded=switched(track.occluded, frames, occluded))


def erase(track: Track, frames: range, length: int, onward: bool = False) -> Track:
    """These frames' entries and, with `onward`, the machine boxes up to the next mark.

    Those also go with a keyframe that ended an outside stretch, which now runs on over them.
    """
    if onward or track.is_outside(frames.start - 1):
        frames = range(frames.start, track.to_mark(frames[-1], 1, length).stop)
    return _changed(track, track.entries.without(frames), [frames])


def thin(track: Track, every: int) -> Track:
    """Keep a keyframe every so many frames, and those at each end of a visible stretch.

    The other keyframes become machine boxes, which a fill can replace.
    """
    records, marks, kept = track.entries.records(), np.flatnonzero(track.drawn), -every
    gone = np.r_[True, track.absent[marks], True]
    for at, frame, is_end in zip(
        marks, track.marks, gone[:-2] | gone[1:-1] | gone[2:], strict=True
    ):
        if is_end or frame - kept >= every:
            kept = frame
        else:
            records["source"][at] = INTERPOLATED
    return replace(track, entries=Entries.of(records))


def keyed(boxes: Mapping[int, Box], number: int = 1) -> Track:
    """A new track that has these keyframes."""
    frames = sorted(boxes)
    return Track(number, entries=Entries.of(plain_records(frames, [boxes[f] for f in frames])))


def take_results(
    track: Track, entries: Mapping[int, Entry] | Records, done: Iterable[range]
) -> Track:
    """A run's boxes, but for anchors and outside frames. They and `done` are not stale."""
    new = Entries.of(entries).records()
    new = new[~(track.outside(new["frame"]) | np.isin(new["frame"], track.anchors))]
    settled = [*spans_of(new["frame"]), *done]
    return _changed(track, track.entries.overlaid(Entries.of(new)), settled)
