"""Filling gaps, and accepting what was filled."""

from itertools import takewhile

from boxtrail.assist.line import interpolate
from boxtrail.assist.plan import Leg, gaps, plan_filling
from boxtrail.document import edits
from boxtrail.document.spans import describe
from boxtrail.document.track import Track
from boxtrail.errors import BoxtrailError
from boxtrail_app.window.banner import Tone
from boxtrail_app.window.session import Session, command


def unfilled(track: Track) -> list[Leg]:
    """The gaps that an export would have holes in."""
    labels = track.labels()
    return [gap for gap in gaps(track) if any(frame not in labels for frame in gap.frames)]


def _chosen(track: Track, frame: int, everything: bool) -> list[Leg]:
    """The gap that the frame is in or, if it is in none, those that are not filled yet."""
    if not (legs := list(gaps(track))):
        raise BoxtrailError(
            "There is no gap to fill. Draw the object on two frames that lie apart."
        )
    if not everything:
        legs = [gap for gap in legs if frame in gap.frames] or unfilled(track)
    if not legs:
        raise BoxtrailError("All gaps are filled. Go into one to redo it; Shift redoes all.")
    return legs


@command
def fill(session: Session, everything: bool) -> None:
    legs = _chosen(session.track, session.playhead.wanted, everything)
    session.runs.abandon()
    session.following = False
    session.runs.start(plan_filling(session.track, legs))


@command
def fill_straight(session: Session, everything: bool) -> None:
    change = interpolate(session.track, _chosen(session.track, session.playhead.wanted, everything))
    if not change.entries:
        raise BoxtrailError("A straight line needs a box at both ends. Press G to track this gap.")
    session.edit("Interpolate", change)


@command
def accept(session: Session) -> None:
    """The doubtful stretch that is on screen, or else this box alone. A run goes on."""
    session.rank()
    frame = session.playhead.frame
    here = (stretch.frames for stretch in session.stretches if frame in stretch.frames)
    change = edits.check(session.track, next(here, [frame]))
    if change.entries:
        session.project.edit("Check", change)
        session.notice.emit(f"Checked {describe(change.entries)}. ] goes on.", Tone.NEWS)


@command
def reopen(session: Session) -> None:
    """Take back the check of all the consecutive frames around this one."""
    frame, entries = session.playhead.frame, session.track.entries
    sides = range(frame, -1, -1), range(frame, len(session.video))
    frames = [f for s in sides for f in takewhile(lambda f: f in entries and entries[f].checked, s)]
    if frames:
        session.project.edit("Uncheck", edits.check(session.track, frames, checked=False))
