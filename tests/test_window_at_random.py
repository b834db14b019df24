"""An impatient user: random keys, drags and clicks, without waiting for anything."""

import random
import time

import pytest

from boxtrail.document.document import Document
from boxtrail.geometry import Box
from boxtrail.tracking.registry import Choice
from scripted import Scripted
from user import User

KEYS = "T T T Shift+T Esc Space F D V C E R K O Del Shift+Del Ctrl+Z Ctrl+Y Home End + - N"
KEYS += " G G Shift+G L Shift+L ] [ Return Return Shift+Return W"
KEYS += " N N Shift+N Tab Ctrl+T Ctrl+T Ctrl+F Ctrl+Shift+F Q B Ctrl+K H Alt+M Shift+Up Ctrl+Del"


@pytest.mark.parametrize("seed", range(3))
def test_the_file_stays_true_and_no_run_changes_a_keyframe(qtbot, demo, monkeypatch, seed):
    choose, luck = random.Random(seed), random.Random(seed)

    def script(_):
        time.sleep(0.001)
        return Box(300 + luck.random() * 9, 200, 90, 60), luck.choice([0.9, 0.9, 0.01])

    monkeypatch.setattr(Choice, "load", lambda *_: Scripted(script))
    user = User(qtbot, demo).wait_for_video()
    project = user.session.project

    def anchors():
        tracks = project.document.tracks.values()
        return {(t.id, frame): t.entries[frame] for t in tracks for frame in t.anchors}

    try:
        for _ in range(160):
            if choose.random() < 0.25:
                x, y = choose.uniform(250, 400), choose.uniform(180, 280)
                user.drag((x, y), (x + choose.uniform(20, 90), y + choose.uniform(20, 90)))
            else:
                user.press(choose.choice(KEYS.split()))
            marks = anchors()
            qtbot.wait(choose.choice([1, 5, 70]))
            assert anchors() == marks
            assert "went wrong" not in user.notice
        user.wait_for_run()
        assert project.store.document() == project.document
        while project.undo_steps:
            user.press("Ctrl+Z")
        assert project.document == Document()
    finally:
        user.window.close()
        user.window.deleteLater()
