"""Every action, declared once. The menus, the toolbar and the keys derive from this table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from boxtrail.assist.plan import Reach
from boxtrail_app.window import dialogs, filling
from boxtrail_app.window.opening import demo_path
from boxtrail_app.window.session import Session

if TYPE_CHECKING:
    from boxtrail_app.window.main_window import MainWindow

JUMP = 10


@dataclass(frozen=True)
class Action:
    text: str
    run: Callable[["MainWindow"], object]
    keys: str = ""  # separated by spaces
    icon: str = ""  # a Material Design icon
    button: str = ""  # the toolbar's word for it
    when: Callable[[Session], object] | None = lambda session: True
    """When it can be used. With None, even while no video is open."""
    repeats: bool = False


def _idle(session: Session) -> bool:
    return session.runs.request is None


def _step(text: str, keys: str, frames: int, icon: str = "") -> Action:
    return Action(text, lambda w: w.session.playhead.step(frames), keys, icon, repeats=True)


# fmt: off
MENUS: dict[str, dict[str, Action]] = {
    "&File": {
        "open": Action("Open video or review list…", lambda w: dialogs.ask_video(w, w.open),
                       "Ctrl+O", "folder-open-outline", "Open", when=None),
        "open_folder": Action("Open image folder…",
                              lambda w: dialogs.ask_folder(w, "Open a folder of images", w.open),
                              "Ctrl+Shift+O", "folder-multiple-image", when=None),
        "demo": Action("Try the demo", lambda w: w.open(demo_path()), icon="fish", when=None),
        "import": Action("Import…", lambda w: dialogs.ask_import(w, w.session),
                         "Ctrl+I", "tray-arrow-down"),
        "export": Action("Export…", lambda w: dialogs.ask_export(w, w.session),
                         "Ctrl+E", "tray-arrow-up", "Export", lambda s: s.track.entries),
        "close": Action("Close video", lambda w: w.close_video(), "Ctrl+W"),
        "quit": Action("Quit", lambda w: w.close(), "Ctrl+Q", when=None),
    },
    "&Edit": {
        "undo": Action("Undo", lambda w: w.session.undo(), "Ctrl+Z", "undo",
                       when=lambda s: s.project.undo_steps or s.runs.request),
        "redo": Action("Redo", lambda w: w.session.redo(), "Ctrl+Shift+Z Ctrl+Y", "redo",
                       when=lambda s: s.project.redo_steps),
        "draw": Action("Draw a new box", lambda w: w.canvas.set_drawing(not w.canvas.drawing),
                       "N", "vector-rectangle", "Draw"),
        "keyframe": Action("Make this box a keyframe", lambda w: w.session.confirm(),
                           "K", "rhombus-medium"),
        "outside": Action("Mark outside from here, or unmark", lambda w: w.session.mark_outside(),
                          "O", "eye-off-outline", "Outside", lambda s: s.track.entries),
        "erase": Action("Delete this box", lambda w: w.session.erase(onward=False),
                        "Del Backspace"),
        "erase_onward": Action("Delete up to the next keyframe",
                               lambda w: w.session.erase(onward=True), "Shift+Del"),
    },
    "&Track": {
        "track": Action("Track forward", lambda w: w.session.follow(1),
                        "T", "arrow-right-bold-box-outline", "Track"),
        "track_back": Action("Track backward", lambda w: w.session.follow(-1),
                             "Shift+T", "arrow-left-bold-box-outline", when=_idle),
        "to_end": Action("Runs go to the end", lambda w: w.set_reach(Reach()), when=None),
        "to_keyframe": Action("Runs go to the next keyframe",
                              lambda w: w.set_reach(Reach(to_keyframe=True)), when=None),
        "to_count": Action("Runs go a number of frames…",
                           lambda w: dialogs.ask_reach(w, w.reach, w.set_reach), when=None),
        "fill": Action("Fill this gap, or all empty ones", lambda w: w.fill(everything=False),
                       "G", "arrow-collapse-horizontal", "Fill"),
        "fill_all": Action("Fill all gaps anew", lambda w: w.fill(everything=True), "Shift+G"),
        "line": Action("Interpolate this gap, or all empty ones",
                       lambda w: filling.fill_straight(w.session, everything=False),
                       "L", "vector-line"),
        "line_all": Action("Interpolate all gaps anew",
                           lambda w: filling.fill_straight(w.session, everything=True), "Shift+L"),
        "stop": Action("Stop", lambda w: w.stop(), "Esc", "stop-circle-outline", "Stop",
                       when=None),
        "settings": Action("Advanced settings…", lambda w: w.ask_settings(), "Ctrl+,",
                           "tune-variant", when=None),
        "load_weights": Action("Load weights…", lambda w: dialogs.ask_weights(w, w.use_weights),
                               when=None),
        "weights": Action("Weights folder…",
                          lambda w: dialogs.ask_folder(w, "The weights' folder", w.use_weights),
                          when=None),
    },
    "&Review": {
        "previous_doubt": Action("Previous doubtful stretch", lambda w: w.step_review(-1),
                                 "[", "arrow-up"),
        "next_doubt": Action("Next doubtful stretch", lambda w: w.step_review(1),
                             "]", "arrow-down"),
        "accept": Action("Accept this stretch as checked", lambda w: filling.accept(w.session),
                         "Return Enter", "check", "Accept"),
        "reopen": Action("Uncheck this stretch", lambda w: filling.reopen(w.session),
                         "Shift+Return Shift+Enter"),
        "review": Action("Frames to check", lambda w: w.docks.toggle(w.docks.review),
                         "W", "format-list-checks"),
        "sheet": Action("Contact sheet", lambda w: w.views.show_sheet(), "M", "view-grid-outline"),
    },
    "&Go": {
        "play": Action("Play or pause", lambda w: w.session.playhead.toggle_playing(),
                       "Space", "play"),
        "previous": _step("Previous frame", "D Left", -1, "chevron-left"),
        "next": _step("Next frame", "F Right", 1, "chevron-right"),
        "jump_back": _step(f"Back {JUMP} frames", "C", -JUMP),
        "jump": _step(f"Forward {JUMP} frames", "V", JUMP),
        "previous_key": Action("Previous keyframe", lambda w: w.session.visit_mark(-1),
                               "E", "page-first", repeats=True),
        "next_key": Action("Next keyframe", lambda w: w.session.visit_mark(1),
                           "R", "page-last", repeats=True),
        "first": Action("First frame", lambda w: w.session.playhead.seek(0), "Home"),
        "last": Action("Last frame", lambda w: w.session.playhead.seek(len(w.session.video)),
                       "End"),
    },
    "&View": {
        "zoom_in": Action("Zoom in", lambda w: w.canvas.zoom(1.5), "+ =", repeats=True),
        "zoom_out": Action("Zoom out", lambda w: w.canvas.zoom(1 / 1.5), "-", repeats=True),
        "fit": Action("Fit the picture", lambda w: w.canvas.fit(), "0", "fit-to-screen-outline"),
        "inspector": Action("Branch inspector", lambda w: w.docks.toggle(w.docks.inspector),
                            "I", "source-branch"),
        "compare": Action("Compare two runs…", lambda w: w.views.compare(), icon="compare"),
    },
}
# fmt: on
ACTIONS = {name: action for menu in MENUS.values() for name, action in menu.items()}
SECTIONS = {"to_end", "fill", "stop", "settings", "review"}
"""A line goes above each of these in its menu."""
TOOLBAR = (
    ("open", "undo", "redo"),
    ("draw", "outside"),
    ("picker", "settings", "track_back", "track", "fill", "stop"),
    ("previous_key", "previous", "play", "next", "next_key"),
    ("fit", "review", "inspector", "export"),
)
