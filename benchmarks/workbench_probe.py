"""Started by workbench.py: works in the real window, and prints its timings as JSON.

Each time runs from the key's action to the end of the painting that shows its result.
"""

import json
import os
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from PySide6.QtCore import QEventLoop, QTimer

from boxtrail.formats import FORMATS
from boxtrail.formats.exporting import Export
from boxtrail_app.window.application import start
from boxtrail_app.window.commands import objects

video, task = sys.argv[1:]
figures: dict[str, float] = {}
application, window = start(None)
ticker = QTimer(interval=5)
ticker.start()


def wait(condition: Callable[[], object]) -> None:
    while not condition():
        application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    application.processEvents()


def rest(seconds: float) -> None:
    end = time.perf_counter() + seconds
    wait(lambda: time.perf_counter() > end)


def timed(
    act: Callable[[], object], done: Callable[[], object] = lambda: True, after: float = 0
) -> float:
    """Milliseconds. It first rests for `after` seconds."""
    rest(after)
    begun = time.perf_counter()
    act()
    wait(done)
    return (time.perf_counter() - begun) * 1000


def key(name: str) -> Callable[[], None]:
    return window.controls.actions[name].trigger


def arrived() -> bool:
    return playhead.frame == playhead.wanted


def note(name: str, times: list[float]) -> None:
    figures[f"{name}, median ms"], figures[f"{name}, longest ms"] = median(times), max(times)


def steps(name: str) -> list[float]:
    """At a key's repeat rate."""
    return [timed(key(name), arrived, after=0.03) for _ in range(120)]


def play() -> None:
    timed(partial(playhead.seek, 0), arrived)
    seconds = timed(key("play"), lambda: playhead.frame >= 150) / 1000
    figures["playing, share of the video's rate"] = 150 / seconds / session.video.rate
    key("play")()


def edit(name: str, act: Callable[[], object]) -> None:
    """Any repair that it starts is stopped, so that the next is timed alone."""
    times: dict[str, list[float]] = defaultdict(list)

    def apart(what: str, step: Callable[[], object]) -> None:
        begun = time.perf_counter()
        step()
        times[what].append((time.perf_counter() - begun) * 1000)

    for _ in range(7):
        rest(0.3)
        session.select(7)
        session.select_span(range(1000, 3000) if "range" in name else range(0))
        times[f"{name}, painted"].append(timed(partial(apart, name, act), after=0.05))
        session.runs.abandon()
        undo = partial(apart, f"{name}, undo", key("undo"))
        times[f"{name}, undo, painted"].append(timed(undo, after=0.3))
    figures.update({f"{what}, ms": median(values) for what, values in times.items()})


wait(window.windowHandle().isExposed)
shown = timed(
    partial(window.open, Path(video)), lambda: window.workspace or window.preview.isVisible()
)
figures["first frame, s"] = shown / 1000
figures["ready for work, s"] = (shown + timed(lambda: None, lambda: window.workspace)) / 1000
session, playhead = window.session, window.session.playhead
wait(lambda: session.runs.device)
if task != "open":
    note("step forward", steps("next"))
    timed(partial(playhead.seek, 240), arrived)
    note("step back", steps("previous"))
    play()
if task == "edit":
    note(
        "scrub: the playhead moves",
        [timed(partial(playhead.seek, 17 * at), after=0.016) for at in range(200)],
    )
    zooms = [key("stretch")] * 6 + [key("shrink")] * 6
    note("zoom the timeline", [timed(zoom, after=0.1) for zoom in zooms])
    timed(partial(playhead.seek, 2000), arrived)
    edit("correct a box", key("right"))
    edit("make a keyframe", key("keyframe"))
    edit("delete a range of 2,000", key("erase"))
    edit("split", key("split"))
    edit("swap", partial(objects.swap, session, 8))
    edit("delete an object", key("delete"))
    export = Export(Path(os.environ["BOXTRAIL_HOME"]) / "window", FORMATS["mot"])
    writing = timed(partial(session.transfers.export, export), lambda: not session.transfers.busy)
    figures["MOT export, s"] = writing / 1000
figures["peak memory, MB"] = (
    int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1e3
)
window.close()
print(json.dumps(figures))
