"""Edits of whole objects: splitting, merging, swapping, and their labels and attributes."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from boxtrail.document import edits
from boxtrail.document.document import Attribute, Document, label_name
from boxtrail.document.entries import Entries
from boxtrail.document.entry import OUTSIDE
from boxtrail.document.records import DRAWN, Records, in_order, plain_records
from boxtrail.document.spans import END, covered, describe, united, without
from boxtrail.document.track import Steps, Track
from boxtrail.errors import BoxtrailError


def mended(track: Track) -> Track:
    """After entries were put together, see that each outside stretch is well formed.

    It has one mark, holds nothing, and ends at a keyframe.
    """
    frames, boxed = track.entries.frames, ~track.absent
    if not boxed.any():
        return replace(track, entries=Entries(), stale=())
    leaves, places = track.drawn & track.absent, np.arange(len(frames))
    # For each entry: whether the last box or outside mark before it is a mark.
    last = np.maximum.accumulate(np.where(boxed | leaves, places, -1))
    after_mark = np.r_[False, np.r_[leaves, False][last][:-1]]
    entries, stale = track.entries, track.stale
    if (within := after_mark & ~boxed).any():
        entries = Entries.of(entries.records()[~within])
    back = after_mark & boxed & ~track.drawn
    if back.any():
        keys = plain_records(frames[back], track.entries.column("box")[back])
        entries = entries.overlaid(Entries.of(keys))
    track = replace(track, entries=entries)
    anchors = np.array(track.anchors, int)
    for frame in anchors[covered(anchors, stale)].tolist():
        stale = tuple(without(stale, range(frame, frame + 1)))
    return replace(track, stale=stale)


def _steps(head: Track, tail: Track, frame: int) -> dict[str, Steps]:
    """The values by frame of one track before this frame, and of the other from it on."""
    changes, now = {}, tail.values(frame)
    for name in {**head.changes, **tail.changes}:
        before = [step for step in head.changes.get(name, ()) if step[0] < frame]
        after = [step for step in tail.changes.get(name, ()) if step[0] > frame]
        changes[name] = (*before, *([(frame, now[name])] if name in now else []), *after)
    return changes


def _spliced(head: Track, tail: Track, frame: int) -> Track:
    """`head`, with what `tail` holds from this frame on in place of its own."""
    before, after = range(frame), range(frame, END)
    later = tail.entries.within(after)
    if frame not in later and (tail.is_outside(frame) or not tail.entries.within(before)):
        later = later.overlaid(Entries.of({frame: OUTSIDE}))
    if not head.entries.within(before) and later.get(frame) == OUTSIDE:
        later = later.without(range(frame, frame + 1))  # It begins later, and never left.
    joined = replace(
        head,
        entries=head.entries.within(before).overlaid(later),
        stale=(*without(head.stale, after), *without(tail.stale, before)),
        occluded=united([*without(head.occluded, after), *without(tail.occluded, before)]),
        changes=_steps(head, tail, frame),
    )
    return _with_keyframe(mended(joined))


def _with_keyframe(track: Track) -> Track:
    """A tracker needs one to learn from."""
    if track.keyframes or not track.entries:
        return track
    return edits.confirm(track, int(track.entries.frames[track.absent.argmin()]))


def split(track: Track, frame: int, number: int) -> tuple[Track, Track]:
    """From this frame on it is another object, which gets this id."""
    blank = replace(track, id=number, entries=Entries(), stale=(), occluded=(), changes={})
    if (entry := track.entries.get(frame)) and not (entry.absent or track.is_stale(frame)):
        track = edits.confirm(track, frame)
    parts = _spliced(track, blank, frame), _spliced(replace(blank, own_colour=""), track, frame)
    if not all(part.entries for part in parts):
        raise BoxtrailError(f"To be split here, {track.name} needs boxes before and from here on.")
    return parts


def swap(one: Track, other: Track, frame: int) -> tuple[Track, Track]:
    """From this frame on, each has the other's boxes."""
    return _spliced(one, other, frame), _spliced(other, one, frame)


def merge(kept: Track, other: Track) -> tuple[Track, Track]:
    """One object with the boxes of both, and the other emptied. No keyframe is lost."""
    both = sorted({*kept.keyframes} & {*other.keyframes})
    if clashes := [f for f in both if kept.entries[f].box != other.entries[f].box]:
        raise BoxtrailError(
            f"{kept.name} and {other.name} both have a keyframe on {describe(clashes)}. "
            "Delete one of each pair, and merge them again."
        )
    ranked = zip(_by_rank(kept, other), _by_rank(other, kept), strict=True)
    first, second = sorted((kept, other), key=lambda track: track.entries.frames[0])
    merged = replace(
        kept,
        entries=Entries.of(in_order(*(records for pair in ranked for records in pair))),
        stale=(*kept.stale, *other.stale),
        occluded=united([*kept.occluded, *other.occluded]),
        attributes={**other.attributes, **kept.attributes},
        changes=_steps(first, second, int(second.entries.frames[0])),
    )
    return mended(merged), replace(other, entries=Entries())


def _by_rank(track: Track, other: Track) -> list[Records]:
    """Keyframes, checked boxes, other labels, then the rest.

    An outside mark goes where the other track has the object in view.
    """
    records, frames = track.entries.records(), track.entries.frames
    first, last = other.entries.frames[[0, -1]]
    denied = (records["source"] == DRAWN) & (first <= frames) & (frames <= last)
    rest = ~(track.absent & denied & ~other.outside(frames))
    ranks = track.drawn & ~track.absent, records["checked"], track.labelled, rest
    return [records[rank] for rank in ranks]


def set_value(track: Track, attribute: Attribute, frame: int, value: str) -> Track:
    """For the whole track or, if it goes by frame, from here to its next change."""
    if not attribute.per_frame:
        return replace(track, attributes={**track.attributes, attribute.name: value})
    steps = sorted({**dict(track.changes.get(attribute.name, ())), frame: value}.items())
    return replace(track, changes={**track.changes, attribute.name: tuple(steps)})


def relabel(document: Document, track: Track, text: str) -> Document:
    """A label that this leaves unused goes, unless it has attributes or is a CVAT job's."""
    changed = document.with_tracks([replace(track, label=label_name(text))])
    used = any(each.label == track.label for each in changed.tracks.values())
    last = track.label == [*document.labels][-1]  # So no other class's number changes.
    if used or not last or document.labels[track.label] or document.job:
        return changed
    return replace(changed, labels={n: a for n, a in changed.labels.items() if n != track.label})


def define(document: Document, label: str, attributes: Iterable[Attribute]) -> Document:
    """Give a label these attributes. Values that they no longer have a place for go."""
    by_name = {attribute.name: attribute for attribute in attributes}
    by_frame = {name for name, attribute in by_name.items() if attribute.per_frame}
    tracks = [
        replace(
            track,
            attributes={n: value for n, value in track.attributes.items() if n in by_name},
            changes={n: steps for n, steps in track.changes.items() if n in by_frame},
        )
        for track in document.tracks.values()
        if track.label == label
    ]
    labels = {**document.labels, label: tuple(by_name.values())}
    return replace(document, labels=labels).with_tracks(tracks)


def added(document: Document, more: Document) -> Document:
    """With another document's objects too. They keep their ids if those come after ours."""
    labels: Mapping[str, tuple[Attribute, ...]] = {
        name: tuple({a.name: a for d in (more, document) for a in d.labels.get(name, ())}.values())
        for name in {**document.labels, **more.labels}
    }
    shift = max(document.next_id - min(more.tracks, default=0), 0)
    complete = united([*document.complete, *more.complete])
    joined = Document(document.tracks, labels, complete, document.job or more.job)
    return joined.with_tracks(replace(track, id=track.id + shift) for track in more.tracks.values())
