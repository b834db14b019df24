"""Actions that ask a question first."""

from functools import partial
from typing import TYPE_CHECKING

from boxtrail.assist.plan import Reach
from boxtrail.formats.scene import MAX_FRAMES
from boxtrail_app.window import dialogs
from boxtrail_app.window.commands import boxes, objects

if TYPE_CHECKING:
    from boxtrail_app.window.main_window import MainWindow


def reach(window: "MainWindow") -> None:
    def chosen(frames: int) -> None:
        window.set_reach(Reach(frames))

    text, now = "Tracking stops after this many frames:", window.reach
    dialog = dialogs.ask_number(
        window, "Length of a run", text, range(1, MAX_FRAMES), now.frames or 30, chosen
    )
    dialog.rejected.connect(lambda: window.set_reach(now))


def frame(window: "MainWindow") -> None:
    playhead = window.session.playhead
    text, frames = f"Frame, from 0 to {playhead.length - 1}:", range(playhead.length)
    dialogs.ask_number(window, "Go to frame", text, frames, playhead.wanted, playhead.seek)


def thin(window: "MainWindow", everything: bool) -> None:
    text = "Keep a keyframe every so many frames. The others become machine boxes:"
    then = partial(boxes.thin, window.session, everything=everything)
    dialogs.ask_number(window, "Thin out", text, range(2, MAX_FRAMES), 30, then)


def partner(window: "MainWindow", merging: bool) -> None:
    session = window.session
    choices = {track.name: track.id for track in objects.partners(session, merging)}
    title, text, act = (
        ("Merge", "Take over the boxes of:", objects.merge)
        if merging
        else ("Swap", f"From frame {session.playhead.frame} on, swap boxes with:", objects.swap)
    )
    dialogs.ask_which(window, f"{title} {session.track.name}", text, choices, partial(act, session))
