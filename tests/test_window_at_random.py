"""An impatient user: random keys, drags and clicks, without waiting for anything."""

import random
import time

import pytest

from boxtrail.geometry import Box
from boxtrail.tracking.registry import Choice
from scripted import Scripted
from user import User

KEYS = "T T T Shift+T Esc Space F D V C E R K O Del Shift+Del Ctrl+Z Ctrl+Y Home End + - N"
KEYS += " G G Shift+G L Shift+L ] [ Return Return Shift+Return W"


@pytest.mark.parametrize("seed", range(3))
def test_the_file_stays_true_and_no_run_changes_a_keyframe(qtbot, demo, monkeypatch, seed):
    choose, luck = random.Random(seed), random.Random(seed)

    def script(_):
        time.sleep(0.001)
        return Box(300 + luck.random() * 9, 200, 90, 60), luck.choice([0.9, 0.9, 0.01])

    monkeypatch.setattr(Choice, "load", lambda *_: Scripted(script))
    user = User(qtbot, demo).wait_for_video()
    track, project = user.track, user.session.project
    try:
        for _ in range(120):
            if choose.random() < 0.25:
                x, y = choose.uniform(250, 400), choose.uniform(180, 280)
                user.drag((x, y), (x + choose.uniform(20, 90), y + choose.uniform(20, 90)))
            else:
                user.press(choose.choice(KEYS.split()))
            marks = {frame: track.entries[frame] for frame in track.anchors}
            qtbot.wait(choose.choice([1, 5, 70]))
            assert {frame: track.entries[frame] for frame in track.anchors} == marks
            assert "went wrong" not in user.notice
        user.wait_for_run()
        assert project.store.tracks()[1] == track
        while project.undo_steps:
            user.press("Ctrl+Z")
        assert (track.entries, track.stale) == ({}, ())
    finally:
        user.window.close()
        user.window.deleteLater()
