"""Every action, declared once. The menus, the toolbar and the keys derive from this table."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from boxtrail.assist.plan import Reach
from boxtrail.geometry import Box
from boxtrail_app.window import arranging, asking, dialogs
from boxtrail_app.window.commands import boxes, frames, objects, running
from boxtrail_app.window.files import exporting, importing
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
    submenu: str = ""


def _any(session: Session) -> bool:
    return bool(session.document.tracks or session.document.job)


def _selected(session: Session) -> bool:
    return bool(session.track.entries)


def _pair(session: Session) -> bool:
    return _selected(session) and len(session.document.tracks) > 1


def _step(text: str, keys: str, frames: int, icon: str = "") -> Action:
    return Action(text, lambda w: w.session.playhead.step(frames), keys, icon, repeats=True)


def _nudge(text: str, keys: str, *by: float) -> Action:
    action = Action(text, lambda w: boxes.nudge(w.session, Box(*by)), keys)
    return replace(action, repeats=True, submenu="Nudge by a pixel")


# fmt: off
MENUS: dict[str, dict[str, Action]] = {
    "&File": {
        "open": Action("Open video…", asking.video, "Ctrl+O", "folder-open-outline", when=None),
        "open_folder": Action("Open image folder…",
                              lambda w: dialogs.ask_folder(w, "Open a folder of images", w.open),
                              "Ctrl+Shift+O", "folder-multiple-image", when=None),
        "demo": Action("Try the demo", lambda w: w.open(demo_path()), icon="fish", when=None),
        "import": Action("Import…", lambda w: importing.ask_file(w, w.session),
                         "Ctrl+I", "tray-arrow-down"),
        "import_folder": Action("Import a folder…", lambda w: dialogs.ask_folder(
                                w, "Import a folder", partial(importing.start, w.session, w)),
                                "Ctrl+Shift+I"),
        "export": Action("Export…",
                         lambda w: exporting.ExportDialog(w, w.session, w.preferences).open(),
                         "Ctrl+E", "tray-arrow-up", "Export", _any),
        "render": Action("Render a video with the boxes…",
                         lambda w: exporting.ask_render(w, w.session),
                         "Ctrl+Shift+E", "movie-open-outline", when=_any),
        "close": Action("Close video", lambda w: w.close_video(), "Ctrl+W"),
        "quit": Action("Quit", lambda w: w.close(), "Ctrl+Q", when=None),
    },
    "&Edit": {
        "undo": Action("Undo", lambda w: boxes.undo(w.session), "Ctrl+Z", "undo",
                       when=lambda s: s.project.undo_steps or s.runs.request),
        "redo": Action("Redo", lambda w: boxes.redo(w.session), "Ctrl+Shift+Z Ctrl+Y", "redo",
                       when=lambda s: s.project.redo_steps),
        "draw": Action("Draw this object's box anew", lambda w: w.canvas.toggle_drawing(new=False),
                       "Shift+N", "vector-rectangle"),
        "keyframe": Action("Make this box a keyframe", lambda w: boxes.confirm(w.session),
                           "K", "rhombus-medium"),
        "outside": Action("Mark outside from here, or unmark",
                          lambda w: boxes.toggle_outside(w.session),
                          "O", "exit-to-app", when=_selected),
        "occluded": Action("Mark occluded from here, or unmark",
                           lambda w: boxes.toggle_occluded(w.session),
                           "Q", "flip-to-back", when=_selected),
        "left": _nudge("Move left", "Shift+Left", -1, 0, 0, 0),
        "right": _nudge("Move right", "Shift+Right", 1, 0, 0, 0),
        "up": _nudge("Move up", "Shift+Up", 0, -1, 0, 0),
        "down": _nudge("Move down", "Shift+Down", 0, 1, 0, 0),
        "narrower": _nudge("Make narrower", "Ctrl+Left", 0, 0, -1, 0),
        "wider": _nudge("Make wider", "Ctrl+Right", 0, 0, 1, 0),
        "shorter": _nudge("Make shorter", "Ctrl+Up", 0, 0, 0, -1),
        "taller": _nudge("Make taller", "Ctrl+Down", 0, 0, 0, 1),
        "erase": Action("Delete this box, or those on the selected frames",
                        lambda w: boxes.erase(w.session, onward=False), "Del Backspace"),
        "erase_onward": Action("Delete up to the next keyframe",
                               lambda w: boxes.erase(w.session, onward=True), "Shift+Del"),
        "select": Action("Select frames from or up to here",
                         lambda w: frames.select_to_here(w.session), "B", "select"),
        "select_all": Action("Select all frames",
                             lambda w: w.session.select_span(range(w.session.length)), "Ctrl+A"),
        "complete": Action("Mark the selected frames as complete, or unmark",
                           lambda w: frames.toggle_complete(w.session), "Ctrl+K", "check-all"),
    },
    "&Object": {
        "new": Action("New object", lambda w: w.canvas.toggle_drawing(new=True),
                      "N", "shape-rectangle-plus", "New"),
        "next_object": Action("Next object", lambda w: objects.select_next(w.session, 1),
                              "Tab", repeats=True),
        "previous_object": Action("Previous object", lambda w: objects.select_next(w.session, -1),
                                  "Shift+Tab", repeats=True),
        "label": Action("Change its label", arranging.edit_label, "F2", "label-outline",
                        when=_selected),
        "colour": Action("Change its colour…", lambda w: w.views.objects.details.ask_colour(),
                         icon="palette-outline", when=_selected),
        "attributes": Action("Define its label's attributes…",
                             lambda w: w.views.objects.details.ask_attributes(),
                             icon="playlist-edit", when=_selected),
        "lock": Action("Lock or unlock", lambda w: objects.toggle_lock(w.session, w.session.track),
                       "Ctrl+L", "lock-outline", when=_selected),
        "hide": Action("Hide or show", lambda w: objects.toggle_hidden(w.session, w.session.track),
                       "H", "eye-outline", when=_selected),
        "hide_others": Action("Hide the others, or show all",
                              lambda w: objects.toggle_others(w.session), "Shift+H", when=_any),
        "split": Action("Split at this frame", lambda w: objects.split(w.session),
                        "Alt+M", "call-split", when=_selected),
        "merge": Action("Merge with…", lambda w: asking.partner(w, merging=True),
                        "Ctrl+M", "call-merge", when=_pair),
        "swap": Action("Swap from this frame on with…", lambda w: asking.partner(w, merging=False),
                       "X", "swap-horizontal", when=_pair),
        "thin": Action("Thin out its keyframes…", lambda w: asking.thin(w, False), when=_selected),
        "thin_all": Action("Thin out all objects…", lambda w: asking.thin(w, True), when=_any),
        "delete": Action("Delete the object", lambda w: objects.delete(w.session),
                         "Ctrl+Del", "trash-can-outline", when=_selected),
    },
    "&Track": {
        "track": Action("Track forward", lambda w: running.follow(w.session, 1),
                        "T", "arrow-right-bold-box-outline", "Track"),
        "track_back": Action("Track backward", lambda w: running.follow(w.session, -1),
                             "Shift+T", "arrow-left-bold-box-outline",
                             when=lambda s: s.track.id not in s.runs.left),
        "track_objects": Action("Track all objects forward",
                                lambda w: running.follow_all(w.session, 1),
                                "Ctrl+T", "chevron-triple-right", "All"),
        "track_objects_back": Action("Track all objects backward",
                                     lambda w: running.follow_all(w.session, -1), "Ctrl+Shift+T"),
        "to_end": Action("Runs go to the end", lambda w: w.set_reach(Reach()), when=None),
        "to_keyframe": Action("Runs go to the next keyframe",
                              lambda w: w.set_reach(Reach(to_keyframe=True)), when=None),
        "to_count": Action("Runs go a number of frames…", asking.reach, when=None),
        "fill": Action("Fill this gap, or all empty ones",
                       lambda w: arranging.fill(w, running.fill, False),
                       "G", "arrow-collapse-horizontal", "Fill"),
        "fill_all": Action("Fill all its gaps anew",
                           lambda w: arranging.fill(w, running.fill, True), "Shift+G"),
        "fill_objects": Action("Fill all objects' empty gaps",
                               lambda w: arranging.fill(w, running.fill_objects, False),
                               "Ctrl+F", "format-horizontal-align-center", "All"),
        "refill_objects": Action("Fill all objects anew",
                                 lambda w: arranging.fill(w, running.fill_objects, True),
                                 "Ctrl+Shift+F"),
        "line": Action("Interpolate this gap, or all empty ones",
                       lambda w: running.fill_straight(w.session, anew=False), "L", "vector-line"),
        "line_all": Action("Interpolate all its gaps anew",
                           lambda w: running.fill_straight(w.session, anew=True), "Shift+L"),
        "stop": Action("Stop", lambda w: w.stop(), "Esc", "stop-circle-outline", when=None),
        "settings": Action("Advanced settings…", asking.settings, "Ctrl+,",
                           "tune-variant", when=None),
        "load_weights": Action("Load weights…", lambda w: asking.weights(w, False), when=None),
        "weights": Action("Weights folder…", lambda w: asking.weights(w, True), when=None),
    },
    "&Review": {
        "previous_doubt": Action("Previous doubtful stretch",
                                 lambda w: arranging.step_review(w, -1), "[", "arrow-up"),
        "next_doubt": Action("Next doubtful stretch", lambda w: arranging.step_review(w, 1),
                             "]", "arrow-down"),
        "accept": Action("Accept this stretch as checked", lambda w: boxes.accept(w.session),
                         "Return Enter", "check", "Accept"),
        "reopen": Action("Uncheck this stretch", lambda w: boxes.reopen(w.session),
                         "Shift+Return Shift+Enter"),
        "review": Action("Frames to check", lambda w: w.docks.toggle(w.docks.review),
                         "W", "format-list-checks"),
        "sheet": Action("Contact sheet", lambda w: w.views.show_sheet(), "M", "view-grid-outline"),
    },
    "&Go": {
        "play": Action("Play or pause", lambda w: w.session.playhead.toggle_playing(),
                       "Space", "play"),
        "slower": Action("Play slower", lambda w: w.session.playhead.change_speed(-1), ","),
        "faster": Action("Play faster", lambda w: w.session.playhead.change_speed(1), "."),
        "previous": _step("Previous frame", "D Left", -1, "chevron-left"),
        "next": _step("Next frame", "F Right", 1, "chevron-right"),
        "jump_back": _step(f"Back {JUMP} frames", "C", -JUMP),
        "jump": _step(f"Forward {JUMP} frames", "V", JUMP),
        "previous_key": Action("Previous keyframe", lambda w: frames.visit_mark(w.session, -1),
                               "E", "page-first", repeats=True),
        "next_key": Action("Next keyframe", lambda w: frames.visit_mark(w.session, 1),
                           "R", "page-last", repeats=True),
        "first": Action("First frame", lambda w: w.session.playhead.seek(0), "Home"),
        "last": Action("Last frame", lambda w: w.session.playhead.seek(w.session.length), "End"),
        "go_to": Action("Go to frame…", asking.frame, "Ctrl+G"),
    },
    "&View": {
        "zoom_in": Action("Zoom in", lambda w: w.canvas.zoom(1.5), "+ =", repeats=True),
        "zoom_out": Action("Zoom out", lambda w: w.canvas.zoom(1 / 1.5), "-", repeats=True),
        "fit": Action("Fit the picture", lambda w: w.canvas.fit(), "0", "fit-to-screen-outline"),
        "stretch": Action("Zoom the timeline in", lambda w: w.views.axis.zoom(2),
                          "Ctrl++ Ctrl+=", repeats=True),
        "shrink": Action("Zoom the timeline out", lambda w: w.views.axis.zoom(0.5),
                         "Ctrl+-", repeats=True),
        "whole": Action("Show the whole timeline",
                        lambda w: w.views.axis.show(0, w.session.length), "Ctrl+0"),
        "objects": Action("Objects", lambda w: w.docks.toggle(w.docks.objects),
                          "Shift+O", "shape-outline"),
        "closeup": Action("Close-up", lambda w: w.docks.toggle(w.docks.closeup),
                          "Z", "magnify-scan"),
        "inspector": Action("Branch inspector", lambda w: w.docks.toggle(w.docks.inspector),
                            "I", "source-branch"),
        "compare": Action("Compare two runs…", lambda w: w.views.compare(), icon="compare"),
        "light": Action("Light theme", arranging.toggle_theme, when=None),
        "layout": Action("Reset the layout", arranging.reset_layout),
    },
    "&Help": {
        "keys": Action("Keys and mouse…", asking.keys, "F1", "keyboard-outline", when=None),
    },
}
# fmt: on
ACTIONS = {name: action for menu in MENUS.values() for name, action in menu.items()}
SECTIONS = {"import", "close", "draw", "erase", "select", "label", "lock", "split", "thin"}
SECTIONS |= {
    "to_end",
    "fill",
    "stop",
    "settings",
    "review",
    "previous",
    "stretch",
    "objects",
    "light",
}
"""A line goes above each of these in its menu."""
CHECKABLE = "new", "draw", "objects", "closeup", "inspector", "review", "light"
REACHES = "to_end", "to_keyframe", "to_count"
TOOLBAR = (
    ("open", "undo", "redo"),
    ("new", "draw", "outside", "occluded"),
    ("picker", "settings", "track_back", "track", "track_objects"),
    ("fill", "fill_objects", "stop"),
    ("previous_key", "previous", "play", "next", "next_key"),
    ("fit", "review", "inspector", "export"),
)
