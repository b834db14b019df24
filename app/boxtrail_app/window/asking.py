"""Actions that ask a question first."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from boxtrail.assist.plan import Reach
from boxtrail.errors import BoxtrailError
from boxtrail.formats.scene import MAX_FRAMES
from boxtrail_app.window import dialogs
from boxtrail_app.window.banner import Tone
from boxtrail_app.window.commands import boxes, objects
from boxtrail_app.window.key_sheet import KeySheet
from boxtrail_app.window.opening import demo_path
from boxtrail_app.window.settings_dialog import SettingsDialog

if TYPE_CHECKING:
    from boxtrail_app.window.main_window import MainWindow


def video(window: "MainWindow") -> None:
    """It starts in the folder of the latest one that the user chose."""
    folders = (path.parent for path in window.preferences.recent() if path != demo_path())
    dialogs.ask_video(window, window.open, next(filter(Path.is_dir, folders), None))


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


def _use_weights(window: "MainWindow", path: Path) -> None:
    try:
        window.choices.use_weights(path)
    except BoxtrailError as error:
        window.banner.tell(str(error), Tone.ERROR)
    else:
        window.banner.tell(f"The tracker's weights now come from {path}.", Tone.NEWS)


def settings(window: "MainWindow") -> None:
    SettingsDialog(window, window.choices.current, window.choices.choose).open()


def keys(window: "MainWindow") -> None:
    KeySheet(
        window, window.controls.menus, window.preferences.key_map(), window.controls.use_keys
    ).open()


def weights(window: "MainWindow", folder: bool) -> None:
    use = partial(_use_weights, window)
    if folder:
        dialogs.ask_folder(window, "The weights' folder", use)
    else:
        dialogs.ask_weights(window, use)
