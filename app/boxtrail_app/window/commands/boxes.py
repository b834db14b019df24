"""Editing the selected object's boxes."""

from dataclasses import replace

from boxtrail.assist.line import interpolate, was_line
from boxtrail.assist.plan import Leg, gaps
from boxtrail.assist.repairs import plan_repairs, was_tracked_past
from boxtrail.document import edits
from boxtrail.document.project import UndoStep
from boxtrail.document.spans import describe, spans_of
from boxtrail.document.track import Track
from boxtrail.geometry import Box, checked_box
from boxtrail_app.window.banner import Tone
from boxtrail_app.window.keys import key
from boxtrail_app.window.session import Session, command, unlocked


@command
def draw(session: Session, box: Box, new_object: bool = False) -> None:
    """Make a keyframe. Gaps beside it that hold boxes are redone, and tracking resumes."""
    _draw(session, session.new_track() if new_object else unlocked(session.track), box)


@command
def nudge(session: Session, by: Box) -> None:
    """`by` is added to the box. Nudges in a row are one undo step."""
    if entry := session.entry:
        name = f"Nudge {session.track.name} on frame {session.playhead.frame}"
        earlier = next(
            (step for step in session.project.undo_steps[-1:] if step.name == name), None
        )
        box = Box(*(value + more for value, more in zip(entry.box, by, strict=True)))
        _draw(session, unlocked(session.track), box, name, earlier)


def _draw(
    session: Session, old: Track, box: Box, name: str = "", joining: UndoStep | None = None
) -> None:
    frame, box = session.playhead.frame, checked_box(box, session.video.size)
    track = edits.draw(
        replace(old, hidden=False) if old.hidden else old, frame, box, session.length
    )
    name = name or ("Correct box" if track.stale else "Draw box")
    if (plan := plan_repairs(track)) and (lines := list(filter(was_line, plan.legs))):
        track = interpolate(track, lines)
    onward = _onward(session, old, frame)
    plan = plan_repairs(track, onward, _still_to_fill(session, track))
    step = session.project.edit(name, track, joining)
    session.select(track.id)
    if plan:
        session.following = bool(onward)
        session.runs.start([plan], step)
    else:
        session.runs.drop([track.id])


def _onward(session: Session, track: Track, frame: int) -> range:
    """Where tracking goes on after a new box: past the last keyframe only if it was there."""
    step, length, left = session.direction, session.length, session.runs.left.get(track.id)
    tracking = left and any(leg.is_open for leg in left.legs)
    if track.next_anchor(frame, step) is None and (
        tracking or was_tracked_past(track, frame, step, length)
    ):
        return session.reach.span(track, frame, step, length)
    return range(0)


def _still_to_fill(session: Session, track: Track) -> list[Leg]:
    """The gaps, as they are now, that a fill in progress has yet to give."""
    if not ((left := session.runs.left.get(track.id)) and left.filling):
        return []
    waiting = {frame for leg in left.legs for frame in leg.frames}
    return [gap for gap in gaps(track) if gap.frames[0] in waiting]


@command
def confirm(session: Session) -> None:
    if session.entry and not session.entry.is_mark:
        session.edit(
            "Make keyframe", edits.confirm(unlocked(session.track), session.playhead.frame)
        )


@command
def toggle_outside(session: Session) -> None:
    track, frame = unlocked(session.track), session.playhead.frame
    if not track.is_outside(frame):
        session.edit("Mark outside", edits.mark_outside(track, frame, session.length))
    elif (mark := track.next_mark(frame + 1, -1)) is not None:
        session.edit(
            "Remove outside mark", edits.erase(track, range(mark, mark + 1), session.length)
        )


@command
def toggle_occluded(session: Session) -> None:
    """On the selected frames, or else from here to the next keyframe or the occlusion's end."""
    track, frame = unlocked(session.track), session.playhead.frame
    if frames := session.span:
        occluded = not track.is_occluded(frames[0])
    elif here := next((span for span in track.occluded if frame in span), None):
        frames, occluded = range(frame, here.stop), False
    else:
        frames, occluded = range(frame, track.to_mark(frame, 1, session.length).stop), True
    name = "Mark occluded" if occluded else "Unmark occluded"
    session.edit(name, edits.mark_occluded(track, frames, occluded))


@command
def erase(session: Session, onward: bool) -> None:
    """The selected frames' boxes, or else this frame's. `onward` goes on to the next mark."""
    track, frame = unlocked(session.track), session.playhead.frame
    frames = session.span or range(frame, frame + 1)
    if (erased := edits.erase(track, frames, session.length, onward)) is not track:
        session.edit("Delete boxes" if onward or session.span else "Delete box", erased)
        session.select_span(range(0))


@command
def thin(session: Session, every: int, everything: bool) -> None:
    tracks = session.document.tracks.values() if everything else [unlocked(session.track)]
    thinned = [edits.thin(track, every) for track in tracks if not track.locked]
    session.edit("Thin out", session.document.with_tracks(thinned))
    kept, refill = (
        sum(len(t.keyframes) for t in thinned),
        "refill_objects" if everything else "fill_all",
    )
    session.notice.emit(f"Keyframes kept: {kept}. {key(refill)} refills the rest.", Tone.NEWS)


@command
def accept(session: Session) -> None:
    """The doubtful stretch that is on screen, or else this box alone. A run goes on."""
    track, frame = unlocked(session.track), session.playhead.frame
    here = (stretch.frames for stretch in session.ranking.of(track) if frame in stretch.frames)
    frames = next(here, range(frame, frame + 1))
    if (checked := edits.check(track, frames)) is not track:
        session.project.edit("Check", checked)
        session.notice.emit(f"Checked {describe(frames)}. {key('next_doubt')} goes on.", Tone.NEWS)


@command
def reopen(session: Session) -> None:
    """Take back the check of all the consecutive frames around this one."""
    track, frame = unlocked(session.track), session.playhead.frame
    for span in spans_of(track.entries.frames[track.entries.column("checked")]):
        if frame in span:
            session.project.edit("Uncheck", edits.check(track, span, checked=False))


@command
def undo(session: Session) -> None:
    """A run in progress is cancelled and taken back, even if it has no result yet."""
    fresh = session.runs.request is not None and not session.runs.has_undo_step
    session.runs.abandon()
    if not fresh:
        session.project.undo()


@command
def redo(session: Session) -> None:
    if session.project.redo_steps:
        session.runs.abandon()
        session.project.redo()
