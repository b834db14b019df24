"""Selecting and editing whole objects."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from boxtrail.document import objects
from boxtrail.document.document import Attribute, label_name
from boxtrail.document.entries import Entries
from boxtrail.document.records import Frames
from boxtrail.document.spans import describe
from boxtrail.document.track import Track
from boxtrail.errors import BoxtrailError
from boxtrail.formats.importing import Imported
from boxtrail_app.window.banner import Tone
from boxtrail_app.window.keys import key
from boxtrail_app.window.session import Session, command, unlocked

BRIEFLY = 10
"""Frames. Two tracks of one object can overlap for so long."""


@command
def select_next(session: Session, direction: int) -> None:
    """Among the objects that have begun and are not outside or, with no other such, among all."""
    now, frame, tracks = session.track.id, session.playhead.wanted, session.document.tracks
    begun = (track for track in tracks.values() if track.entries.frames[0] <= frame)
    here = {track.id for track in begun if not (track.hidden or track.is_outside(frame))}
    if numbers := sorted(here - {now} or tracks)[::direction]:
        session.select(next((n for n in numbers if (n - now) * direction > 0), numbers[0]))


@command
def toggle_lock(session: Session, track: Track) -> None:
    session.edit("Unlock" if track.locked else "Lock", replace(track, locked=not track.locked))


@command
def toggle_hidden(session: Session, track: Track) -> None:
    session.edit("Show" if track.hidden else "Hide", replace(track, hidden=not track.hidden))


@command
def toggle_others(session: Session) -> None:
    """Hide all but the selected object, or show all."""
    tracks, own = session.document.tracks.values(), session.track.id
    hide = any(not track.hidden for track in tracks if track.id != own)
    changed = (replace(track, hidden=hide and track.id != own) for track in tracks)
    session.edit("Hide others" if hide else "Show all", session.document.with_tracks(changed))


@command
def delete(session: Session) -> None:
    track = unlocked(session.track)
    session.edit("Delete object", replace(track, entries=Entries()))
    session.notice.emit(f"Deleted {track.name}. {key('undo')} brings it back.", Tone.NEWS)


@command
def split(session: Session) -> None:
    document, frame = session.document, session.playhead.frame
    first, second = objects.split(unlocked(session.track), frame, document.next_id)
    session.edit("Split", document.with_tracks([first, second]))
    session.select(second.id)
    session.notice.emit(f"From frame {frame} on, it is {second.name}.", Tone.NEWS)


def partners(session: Session, merging: bool) -> list[Track]:
    """The other objects, the nearest in time and place first. To merge, those not seen with it."""
    frame, own = session.playhead.frame, session.track

    def nearest(track: Track) -> int:
        frames = track.entries.frames
        return int(frames[(abs(frames - frame) + track.absent * session.length).argmin()])

    centre = own.entries[nearest(own)].box.centre

    def distance(track: Track) -> tuple[bool, int, float]:
        at, together = nearest(track), merging and len(_shared(own, track)) > BRIEFLY
        return together, abs(at - frame), math.dist(centre, track.entries[at].box.centre)

    others = (track for track in session.document.tracks.values() if track.id != own.id)
    return sorted(others, key=distance)


@command
def merge(session: Session, number: int) -> None:
    track, other = unlocked(session.track), _editable(session, number)
    session.edit("Merge", session.document.with_tracks(objects.merge(track, other)))
    told = f"{track.name} now has the boxes of {other.name} too."
    if len(both := _shared(track, other)):
        told += f" Both had a box on {describe(both)}; a keyframe stayed, or else this object's."
    session.notice.emit(told, Tone.WARNING if len(both) else Tone.NEWS)


@command
def swap(session: Session, number: int) -> None:
    track, other, frame = (
        unlocked(session.track),
        _editable(session, number),
        session.playhead.frame,
    )
    session.edit("Swap", session.document.with_tracks(objects.swap(track, other, frame)))
    session.notice.emit(f"Swapped {track.name} and {other.name} from frame {frame} on.", Tone.NEWS)


def _shared(one: Track, other: Track) -> Frames:
    mine, theirs = (track.entries.frames[track.labelled] for track in (one, other))
    return np.intersect1d(mine, theirs, assume_unique=True)


def _editable(session: Session, number: int) -> Track:
    if number not in session.document.tracks:
        raise BoxtrailError("That object is gone.")
    return unlocked(session.document.tracks[number])


@command
def relabel(session: Session, number: int, text: str) -> None:
    if (track := _editable(session, number)).label != label_name(text):
        session.edit("Change label", objects.relabel(session.document, track, text))


@command
def recolour(session: Session, colour: str) -> None:
    session.edit("Change colour", replace(session.track, own_colour=colour))


@command
def set_value(session: Session, number: int, attribute: Attribute, frame: int, value: str) -> None:
    track = _editable(session, number)
    if session.document.values(track, frame).get(attribute.name, value) != value:
        session.edit(f"Set {attribute.name}", objects.set_value(track, attribute, frame, value))


@command
def define(session: Session, label: str, attributes: Iterable[Attribute]) -> None:
    session.edit("Define attributes", objects.define(session.document, label, attributes))


@command
def take_import(session: Session, imported: Imported, name: str, adding: bool) -> None:
    before, new = session.document, imported.document
    document = objects.added(before, new) if adding else new
    session.edit("Import", document)
    session.select(min(document.tracks.keys() - (before.tracks if adding else ()), default=1))
    machine = any((track.labelled & ~track.drawn).any() for track in new.tracks.values())
    refill = f" {key('refill_objects')} refills the machine boxes with the tracker." * machine
    session.notice.emit(imported.report(name) + refill, Tone.NEWS)
