"""Filling and reviewing in the real window."""

import shutil
import time
from pathlib import Path

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog

from annotations import write_boxes
from boxtrail.demo import true_box
from boxtrail.document.entry import Source
from boxtrail.geometry import Box, iou
from boxtrail.tracking.registry import Choice
from boxtrail_app.window.review.sheet import ContactSheet
from scripted import Scripted
from user import LEFT

STILL, BESIDE = Box(300, 200, 90, 60), Box(310, 205, 90, 60)


def keys_file(path, frames, box=true_box):
    write_boxes(path, {frame: box(frame) for frame in frames})
    return path


@pytest.fixture
def user(launch, demo, monkeypatch, tmp_path):
    tracker = Scripted(lambda _: (time.sleep(0.002) or STILL, 0.99))
    monkeypatch.setattr(Choice, "load", lambda *_: tracker)
    user = launch(demo).wait_for_video()
    user.import_file(keys_file(tmp_path / "in.ann", (10, 40, 70, 100), lambda _: STILL), "Unl")
    return user


@pytest.fixture
def lined(launch, demo, tmp_path, monkeypatch):
    """Straight lines across gaps of 30, 80 and 50 frames."""
    monkeypatch.setattr(Choice, "load", lambda *_: Scripted())
    user = launch(demo).wait_for_video()
    user.import_file(keys_file(tmp_path / "in.ann", (0, 30, 110, 160)), "Unlabelled")
    user.press("L")
    return user


def test_g_fills_this_gap_and_then_the_others(user):
    user.go_to(50)
    user.press("G")
    user.wait_for_run()
    assert list(user.track.labels()) == [10, *range(40, 71), 100]
    assert (user.session.playhead.frame, user.notice.startswith("Filled.")) == (50, True)
    first = user.track.entries[50]
    user.press("R", "G")
    user.wait_for_run()
    assert (list(user.track.labels()), user.track.entries[50]) == ([*range(10, 101)], first)
    user.press("G")
    assert "All gaps are filled" in user.notice
    user.press("Ctrl+Z")
    assert list(user.track.labels()) == [10, *range(40, 71), 100]


@pytest.mark.parametrize(("frame", "redone"), [(50, range(41, 70)), (100, range(71, 101))])
def test_a_keyframe_refills_the_gaps_beside_it_in_one_undo_step(user, frame, redone):
    user.press("G")
    user.wait_for_run()
    before = dict(user.track.entries)
    user.go_to(frame)
    user.drag(STILL.centre, BESIDE.centre)
    assert user.track.stale
    user.wait_for_run()
    assert sorted(f for f, e in user.track.entries.items() if e != before.get(f)) == [*redone]
    assert (user.session.playhead.frame, user.track.stale) == (frame, ())
    user.press("Ctrl+Z")
    assert user.track.entries == before


def test_a_fill_goes_on_after_a_box_is_drawn(user):
    user.go_to(10)
    user.press("G")
    user.drag(STILL.centre, BESIDE.centre)
    user.wait_for_run()
    assert list(user.track.labels()) == [*range(10, 101)]


def test_a_run_goes_to_the_next_keyframe_or_for_some_frames(user):
    user.go_to(10)
    user.window.controls.actions["to_keyframe"].trigger()
    user.press("T")
    user.wait_for_run()
    assert list(user.track.labels()) == [*range(10, 41), 70, 100]
    user.window.controls.actions["to_count"].trigger()
    dialog = user.window.findChild(QInputDialog)
    dialog.setIntValue(3)
    dialog.accept()
    user.activate()
    user.go_to(70)
    user.press("Shift+T")
    user.wait_for_run()
    assert list(user.track.labels()) == [*range(10, 41), 67, 68, 69, 70, 100]


def test_straight_lines_follow_a_new_keyframe_without_a_run(lined):
    lined.go_to(70)
    lined.draw(true_box(70))
    assert (lined.session.runs.request, lined.track.stale) == (None, ())
    assert lined.track.entries[69].source is Source.INTERPOLATED
    assert iou(lined.track.entries[69].box, true_box(69)) > 0.9
    lined.press("Ctrl+Z")
    assert iou(lined.track.entries[69].box, true_box(69)) < 0.5


def test_brackets_go_worst_first_and_enter_accepts(lined):
    visited = []
    for key in "]][":
        lined.press(key)
        visited.append(lined.session.playhead.wanted)
    assert visited == [70, 135, 70]
    lined.wait_for_frame()
    lined.press("Return")
    assert lined.track.entries[70].checked
    assert not lined.track.entries[135].checked
    lined.press("]")
    assert lined.session.playhead.wanted == 135
    lined.go_to(70)
    lined.press("Shift+Return")
    assert lined.track.anchors == [0, 30, 110, 160]


def test_a_click_in_the_list_or_on_the_sheet_goes_to_the_frame(lined):
    lined.press("W")
    table = lined.window.docks.panel.table
    lined.wait(lambda: table.topLevelItemCount() > 1)
    QTest.mouseClick(
        table.viewport(), LEFT, pos=table.visualItemRect(table.topLevelItem(1)).center()
    )
    lined.wait(lambda: lined.session.playhead.frame == 135)
    lined.press("M")
    sheet = lined.window.findChild(ContactSheet)
    lined.wait(lambda: len(sheet.crops.ready) == 61)
    assert sheet.grid.frames == [*range(100, 161)]
    QTest.mouseClick(sheet.back, LEFT)
    lined.wait(lambda: sorted(sheet.crops.ready) == [*range(100)])
    red, _, blue, _ = sheet.crops.ready[30][1].pixelColor(72, 64).getRgb()
    assert red > blue  # The fish, and not water.
    QTest.mouseClick(sheet.grid, LEFT, pos=sheet.grid.cell(42).center().toPoint())
    lined.wait(lambda: lined.session.playhead.frame == 42)
    assert not sheet.isVisible()


def test_a_review_list_leads_from_clip_to_clip(launch, boxtrail, demo_original, monkeypatch):
    monkeypatch.setattr(Choice, "load", lambda *_: Scripted())
    Path("set").mkdir()
    for name, last in (("short", 60), ("long", 120)):
        shutil.copy(demo_original, f"set/{name}.mp4")
        keys_file(Path(f"set/{name}.ann"), (0, last))
    assert boxtrail("fill", "set", "set", "-o", "out", "--linear")[0] == 0
    user = launch(Path("out/review.csv")).wait_for_video()
    assert (user.session.video.path.name, user.session.playhead.frame) == ("long.mp4", 60)
    user.press("Return", "]")
    user.wait(lambda: user.window.workspace and user.session.video.path.name == "short.mp4")
    assert user.session.playhead.frame == 30
    user.window.close()
    again = launch(Path("out")).wait_for_video()
    assert [project.name for project, _ in again.window.tour.items] == ["short.boxtrail"]
