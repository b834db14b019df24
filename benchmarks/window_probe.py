"""Started by window.py: does the main job in the real window, and prints its timings as JSON."""

import json
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import psutil
from PySide6.QtCore import QEventLoop, Qt, QTimer

import boxtrail_app.cli  # noqa: F401  (Its import is part of a real start.)
from boxtrail.geometry import Box
from boxtrail_app.window.application import start
from boxtrail_app.window.commands import boxes

HEARTBEAT_MS = 10
launched, video, numbers, tracker, *inspector = sys.argv[1:]
figures: dict[str, float] = {}
process = psutil.Process()


def wait(condition: Callable[[], object]) -> list[float]:
    """Run the event loop until the condition holds; returns the times of a steady heartbeat."""
    loop, timer, beats = QEventLoop(), QTimer(), [time.perf_counter()]

    def beat() -> None:
        beats.append(time.perf_counter())
        if condition():
            loop.quit()

    timer.setTimerType(Qt.TimerType.PreciseTimer)
    timer.timeout.connect(beat)
    timer.start(HEARTBEAT_MS)
    loop.exec()
    return beats


def note(name: str, beats: list[float]) -> None:
    figures[f"{name}, s"] = beats[-1] - beats[0]
    figures[f"{name}, longest stall, ms"] = max(b - a for a, b in pairwise(beats)) * 1000


_, window = start(None)
wait(window.windowHandle().isExposed)
figures["window up, s"] = time.time() - float(launched)
window.choices.pick(tracker)
window.open(Path(video))
note("open", wait(lambda: window.workspace))
session, box = window.session, Box(*map(float, numbers.split(",")))
runs = session.runs
if inspector:
    window.docks.show(window.docks.inspector)
note("load the model", wait(lambda: runs.device))
boxes.draw(session, box)
window.controls.actions["track"].trigger()
note("first box", wait(lambda: runs.batch))
beats = wait(lambda: not runs.request or len(session.track.entries) > len(session.video) / 4)
figures["memory at a quarter, MB"] = process.memory_info().rss / 1e6
note("run", beats + wait(lambda: not runs.request))
figures["memory at the end, MB"] = process.memory_info().rss / 1e6
assert runs.batch
figures["frames"], figures["window, fps"] = runs.batch.frames, runs.batch.rate or 0

session.playhead.seek(0)
wait(lambda: session.playhead.frame == 0)
session.playhead.toggle_playing()  # This fills the window's own frame cache.
note("play 90 frames", wait(lambda: session.playhead.frame >= 90))
frame = runs.batch.frames - 30
session.playhead.seek(frame)
note("seek", wait(lambda: session.playhead.frame == frame))
box = session.track.entries[frame].box
boxes.draw(session, box._replace(x=box.x + 2))
note("first box of a correction", wait(lambda: runs.batch))
note("correction", wait(lambda: not runs.request))
figures["memory after it, MB"] = process.memory_info().rss / 1e6
assert window.workspace
inspection = window.workspace.inspector.inspection
window.docks.inspector.hide()
session.playhead.seek(100)
wait(lambda: session.playhead.frame == 100)
window.docks.show(window.docks.inspector)
note("inspect frame 100", wait(lambda: inspection.insight))
window.close()
print(json.dumps(figures))
