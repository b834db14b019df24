"""Tracking and filling, for the selected object or for all."""

from contextlib import suppress

from boxtrail.assist.crossings import with_tracks_crossed
from boxtrail.assist.line import interpolate
from boxtrail.assist.plan import Leg, gaps, plan_filling, plan_tracking, unfilled
from boxtrail.document.track import Track
from boxtrail.errors import BoxtrailError
from boxtrail_app.window.keys import key
from boxtrail_app.window.session import Session, command, unlocked

NO_GAP = "There is no gap to fill. Draw the object on two frames that lie apart."


@command
def follow(session: Session, direction: int) -> None:
    """Start tracking the object; if it is under way, go back to watching."""
    track, frame = unlocked(session.track), session.playhead.wanted
    if track.id not in session.runs.left:
        plan = plan_tracking(track, frame, direction, session.length, reach=session.reach)
        session.direction = direction
        session.runs.start([plan])
    session.following = True


@command
def follow_all(session: Session, direction: int) -> None:
    """Each object that has a box on this frame or, if it is first drawn further on, from there."""
    frame, plans = session.playhead.wanted, []
    for track in session.document.tracks.values():
        if track.given and not (track.locked or track.id in session.runs.left):
            first = track.given[::direction][0]
            start = (
                first if (first - frame) * direction > 0 and frame not in track.entries else frame
            )
            with suppress(BoxtrailError):
                plans.append(
                    plan_tracking(track, start, direction, session.length, reach=session.reach)
                )
    if not (plans or session.runs.request):
        raise BoxtrailError("No object can be tracked from this frame. Draw a box first.")
    session.following = True
    if plans:
        session.direction = direction
        session.runs.start(plans)


def _chosen(track: Track, frame: int, anew: bool) -> list[Leg]:
    """The gap that the frame is in or, if it is in none, those that are not filled yet."""
    if not (legs := list(gaps(track))):
        raise BoxtrailError(NO_GAP)
    if not anew:
        legs = [gap for gap in legs if frame in gap.frames] or unfilled(track)
    if not legs:
        raise BoxtrailError(
            f"All gaps are filled. Go into one to redo it; {key('fill_all')} redoes all."
        )
    return legs


@command
def fill(session: Session, anew: bool) -> None:
    track = unlocked(session.track)
    plan = plan_filling(track, _chosen(track, session.playhead.wanted, anew))
    session.following = False
    session.runs.start([plan])


@command
def fill_objects(session: Session, anew: bool) -> None:
    tracks = [t for t in session.document.tracks.values() if t.keyframes and not t.locked]
    chosen = ((track, list(gaps(track)) if anew else unfilled(track)) for track in tracks)
    if not (plans := [plan_filling(track, legs) for track, legs in chosen if legs]):
        filled = f"All gaps are filled. {key('refill_objects')} fills them anew."
        raise BoxtrailError(filled if any(any(gaps(track)) for track in tracks) else NO_GAP)
    session.following = False
    session.runs.start(plans)


@command
def fill_straight(session: Session, anew: bool) -> None:
    track = unlocked(session.track)
    lined = interpolate(track, _chosen(track, session.playhead.wanted, anew))
    if lined is track:
        raise BoxtrailError(
            f"A straight line needs a box at both ends. {key('fill')} tracks this gap."
        )
    session.edit("Interpolate", with_tracks_crossed(session.document, [lined]))
