"""Checking what a reader found, and making a document of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boxtrail.document.document import Attribute, Document
from boxtrail.document.entries import Entries
from boxtrail.document.objects import mended
from boxtrail.document.records import TRACKED, Frames, in_order, outside_records, plain_records
from boxtrail.document.spans import END, describe, spans_of
from boxtrail.document.track import Track
from boxtrail.errors import BoxtrailError, FormatError
from boxtrail.formats.format import Format, Holes, Kind
from boxtrail.formats.found import CHECKED, MAX_OBJECTS, Found, Thing, error_at
from boxtrail.formats.linking import linked
from boxtrail.formats.questions import Missing, Unclear
from boxtrail.formats.rows import TWO_BOXES
from boxtrail.geometry import MAX_OVERSIZE, MIN_SIDE, Boxes, Size, checked_box, intersections

Rows = NDArray[np.integer]
"""Places in the columns of a `Found`."""


def boxes_of(found: Found) -> Boxes:
    """On the upright picture."""
    return np.asarray(np.reshape(found.boxes, (-1, 4)) * (found.scene.stretch * 2))


def filled(
    track: Track, frames: Frames, boxes: Boxes, origins: NDArray[Any], leaves: ArrayLike
) -> Track:
    """The track with these boxes, and outside from each of the frames that it `leaves` at."""
    records = plain_records(frames, boxes, np.where(origins == CHECKED, TRACKED, origins))
    records["checked"] = origins == CHECKED
    return mended(replace(track, entries=Entries.of(in_order(records, outside_records(leaves)))))


def document_of(found: Found, form: Format) -> Document:
    frames, boxes = np.asarray(found.frames), boxes_of(found)
    origins, occluded = np.asarray(found.origins), np.asarray(found.occluded, bool)
    objects = list(_objects(found, _sound_rows(found, form, boxes), boxes))
    absent = _holes_are_absences(found, form, [frames[rows] for _, rows in objects])
    grid, tracks = np.array(found.listed or ()), []
    for number, (thing, rows) in zip(_ids([thing for thing, _ in objects]), objects, strict=True):
        leaves = _absences(found, form, frames[rows], grid) if absent else thing.leaves
        hidden = tuple(spans_of(frames[rows][occluded[rows]]))
        track = Track(number, thing.label, occluded=hidden, carried=thing.carried)
        leaves = [frame for frame in leaves if frame < found.limit]
        tracks.append(filled(track, frames[rows], boxes[rows], origins[rows], leaves))
    tracks = _with_attributes(found, tracks, [thing for thing, _ in objects])
    labels = {label: tuple(attributes.values()) for label, attributes in found.labels.items()}
    # An image with no box is a statement too, which only a complete range can keep.
    complete = spans_of(grid) if len(np.setdiff1d(grid, frames)) else []
    return Document({}, labels, tuple(complete), found.job).with_tracks(tracks)


def _sound_rows(found: Found, form: Format, boxes: Boxes) -> Rows:
    """Public sets of many objects have a few boxes that are empty or off the picture."""
    scene = found.scene
    sides = np.multiply(scene.size, scene.stretch).round() if scene.size else np.full(2, END)
    picture = np.r_[0, 0, sides] if scene.size else np.r_[-sides, 2 * sides]
    finite = np.isfinite(boxes).all(1)
    with np.errstate(all="ignore"):
        fitting = (boxes[:, 2:] >= MIN_SIDE) & (boxes[:, 2:] <= MAX_OVERSIZE * sides)
        sound = finite & fitting.all(1) & intersections(boxes, picture)[:, 2:].all(1)
    faults = np.flatnonzero(~sound)
    if form.kind is Kind.ONE_OBJECT or not finite.all() or 2 * len(faults) > len(boxes):
        for row in faults if finite.all() else np.flatnonzero(~finite):
            try:
                checked_box(boxes[row], Size(*map(int, sides)))
            except BoxtrailError as error:
                raise error_at(found.places[row], str(error)) from None
    found.skipped["boxes that are empty or off the picture"] += len(faults)
    return np.flatnonzero(sound)


def _grouped(rows: Rows, keys: NDArray[np.integer]) -> list[Rows]:
    """By key, each group in the order that it had."""
    order = keys.argsort(kind="stable")
    return np.split(rows[order], np.unique(keys[order], return_index=True)[1])[1:]


def _objects(found: Found, rows: Rows, boxes: Boxes) -> Iterator[tuple[Thing, Rows]]:
    """Each with its rows by frame."""
    frames, owners, things = (
        np.asarray(found.frames),
        np.asarray(found.owners),
        [*found.things.values()],
    )
    rows, count = rows[frames[rows].argsort(kind="stable")], 0
    for own in _grouped(rows, owners[rows]):
        thing = things[owners[own[0]]]
        if thing.nameless:
            turns = np.searchsorted(found.listed, frames[own]) if found.listed else frames[own]
            links = linked(turns, boxes[own]) if found.consecutive else np.arange(len(own))
            if (count := count + len(np.unique(links))) > MAX_OBJECTS:
                raise FormatError(f"{found.name} has over {MAX_OBJECTS:,} objects. Split it.")
            found.remarks += ["It has no ids, so boxes were linked by overlap."] * found.consecutive
            found.skipped["attributes of boxes with no id"] += len(thing.steps)
            yield from ((Thing(0, thing.label), part) for part in _grouped(own, links))
            continue
        again = np.flatnonzero(np.diff(frames[own]) == 0)
        if (differs := (boxes[own[again]] != boxes[own[again + 1]]).any(1)).any():
            raise error_at(found.places[own[again[differs][0] + 1]], TWO_BOXES)
        yield thing, np.delete(own, again)


def _ids(things: Sequence[Thing]) -> Sequence[int]:
    """The file's own, counted from 1, if all have one."""
    ids = [thing.id for thing in things if thing.id is not None and 0 <= thing.id < END]
    if len(ids) < len(things):
        return range(1, len(things) + 1)
    return [number + 1 for number in ids] if 0 in ids else ids


def _holes_are_absences(found: Found, form: Format, frames: Sequence[Frames]) -> bool:
    answers = found.answers
    if form.holes in (Holes.ABSENT, Holes.STATED):
        return form.holes is Holes.ABSENT
    if answers.missing:
        return answers.missing is Missing.ABSENT
    hole = next(
        (own[at : at + 2] for own in frames for at in np.flatnonzero(np.diff(own) > 1)), None
    )
    if hole is not None and (form.holes is Holes.EITHER or answers.careful):
        where = describe(range(hole[0] + 1, hole[1]))
        cause = (
            f"An object of {found.name} has no box on {where}, counted from 0. "
            "It may be absent there, or just not labelled."
        )
        raise Unclear(cause, "missing", list(Missing))
    # One object's file that ends early may be a run that paused. One of many has left.
    return form.holes is Holes.USUALLY_ABSENT or form.kind is not Kind.ONE_OBJECT


def _absences(found: Found, form: Format, frames: Frames, listed: Frames) -> list[int]:
    """The first frame of each stretch that the file covers and has no box on."""
    if len(listed):
        following = np.r_[listed, END][listed.searchsorted(frames, "right")]
    else:
        following = np.r_[[0] * (form.kind is Kind.ONE_OBJECT), frames + found.every]
    end = found.scene.length or END
    return [int(frame) for frame in np.setdiff1d(following, frames) if frame < end]


def _with_attributes(found: Found, tracks: list[Track], things: list[Thing]) -> list[Track]:
    """One that the file does not define goes by frame if any object's value changes."""
    for thing in things:
        defined = found.labels[thing.label]
        for name, steps in thing.steps.items():
            attribute = defined.setdefault(name, Attribute(name))
            defined[name] = attribute._replace(per_frame=attribute.per_frame or len(steps) > 1)
    return [
        replace(
            track,
            attributes={n: s[0][1] for n, s in thing.steps.items() if not defined[n].per_frame},
            changes={n: tuple(s) for n, s in thing.steps.items() if defined[n].per_frame},
        )
        for track, thing in zip(tracks, things, strict=True)
        for defined in [found.labels[thing.label]]
    ]
