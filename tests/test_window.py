import os
import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from boxtrail import open_video
from boxtrail.demo import FRAMES, SIZE, true_box
from boxtrail.document.entry import Source
from boxtrail.errors import WeightsError
from boxtrail.geometry import Box, iou
from boxtrail.tracking.registry import Choice
from boxtrail.video.writing import write_video
from scripted import Scripted
from user import LEFT

STILL, OTHER = Box(100, 100, 200, 120), Box(500, 300, 150, 100)


@pytest.fixture
def tracker(monkeypatch):
    """A slow tracker that stays put, unless the test gives it another script."""

    def still(_):
        time.sleep(0.004)
        return STILL, 0.9

    tracker = Scripted(still)
    monkeypatch.setattr(Choice, "load", lambda *_: tracker)
    return tracker


@pytest.fixture
def user(launch, demo, tracker):
    return launch(demo).wait_for_video()


def running(user, frames=5):
    user.draw(STILL)
    user.press("T")
    user.wait(lambda: len(user.track.entries) > frames)
    assert user.session.runs.request


def read_alov(path):
    rows = np.loadtxt(path, ndmin=2)
    return {int(r[0]) - 1: Box.from_corners(*(r[3:5] - 1), *(r[7:9] - 1)) for r in rows}


@pytest.mark.usefixtures("weights")
def test_the_whole_job(launch, tmp_path):
    user = launch()
    QTest.mouseClick(user.window.welcome.buttons[-1], LEFT)
    user.wait_for_video()
    first = true_box(0)
    user.drag((first.x, first.y), (first.right, first.bottom))
    user.press("T")
    plot = user.window.workspace.plot
    user.wait(lambda: user.session.playhead.frame > 20 and len(plot.score_curve.getData()[0]) > 9)
    assert all(len(curve.getData()[1]) > 9 for curve in plot.curves.values())
    assert len(plot.curves) == 10
    user.wait_for_run()
    if user.notice:  # It may pause at the post, and then a box past the post carries it on.
        user.go_to(200)
        user.draw(true_box(200))
        user.wait_for_run()

    user.go_to(215)
    user.drag(user.session.entry.box.centre, true_box(215).centre + np.array([0, 7]))
    keyframes = {frame: user.track.entries[frame] for frame in user.track.marks}
    assert {0, 215} <= set(keyframes)
    user.export(tmp_path / "fish")
    user.wait_for_run()

    exported = read_alov(tmp_path / "fish.ann")
    overlaps = [iou(exported[frame], true_box(frame)) for frame in range(FRAMES)]
    assert np.mean(overlaps) > 0.8
    assert min(overlaps[:140] + overlaps[195:]) > 0.6
    assert min(overlaps) > 0.1  # Behind the post, a box may enclose only what shows.
    assert all(exported[f] == pytest.approx(e.box, abs=0.002) for f, e in keyframes.items())

    work = dict(user.track.entries)
    user.window.close()
    again = launch()
    recent = again.window.welcome.recent
    QTest.mouseClick(recent.viewport(), LEFT, pos=recent.visualItemRect(recent.item(0)).center())
    assert again.wait_for_video().track.entries == work


@pytest.mark.usefixtures("weights")
def test_one_drag_repairs_real_drift_and_resumes(launch, demo_original, tmp_path):
    """A frozen copy of the fish takes its place for a while, so the tracker stays behind."""
    with open_video(demo_original) as video:
        frames = [video[number] for number in range(75)]
    x, y, w, h = map(round, true_box(10))
    decoy = frames[10][y : y + h, x : x + w].copy()
    for frame in frames[10:]:
        frame[y : y + h, x : x + w] = decoy
    write_video(tmp_path / "decoy.mp4", frames, SIZE)
    user = launch(tmp_path / "decoy.mp4").wait_for_video()
    user.window.choices.choose(Choice(preset="resnet"))  # The default is not fooled.
    user.draw(true_box(0))
    user.press("T")
    user.wait_for_run()
    after_parting = range(45, 75)
    assert max(iou(user.track.entries[f].box, true_box(f)) for f in after_parting) < 0.2
    user.go_to(60)
    user.draw(true_box(60))
    user.wait_for_run()
    assert min(iou(user.track.labels()[f], true_box(f)) for f in after_parting) > 0.7
    assert min(iou(user.track.labels()[f], true_box(f)) for f in range(10)) > 0.7


def test_boxes_are_exact_at_any_zoom(user):
    for notches in (5, 7, 7):
        user.scroll((300, 200), notches)
        user.drag((300, 200), (296, 203), Qt.MouseButton.MiddleButton)
        slack = 1.01 / user.window.canvas.view.zoom
        user.draw(Box(294, 195, 12, 9))
        box = user.session.entry.box
        assert box == pytest.approx(Box(294, 195, 12, 9), abs=slack)
        user.drag((box.right, box.bottom), (box.right + 4, box.bottom + 3))
        assert user.session.entry.box[:2] == pytest.approx(box[:2])
        assert user.session.entry.box[2:] == pytest.approx((box.w + 4, box.h + 3), abs=slack)
        box = user.session.entry.box
        user.drag(box.centre, (box.centre[0] - 5, box.centre[1]))
        assert user.session.entry.box == pytest.approx(box._replace(x=box.x - 5), abs=slack)
    assert user.window.canvas.view.zoom > 30


@pytest.mark.parametrize("notches", [4, 9, 13, 16])
def test_the_picture_is_painted_where_the_view_says(launch, tracker, tmp_path, notches):
    picture = np.zeros((1080, 1920, 3), np.uint8)
    picture[1000:1004, 1800:1806] = 255
    (tmp_path / "frames").mkdir()
    cv2.imwrite(str(tmp_path / "frames/1.png"), picture)
    user = launch(tmp_path / "frames/1.png").wait_for_video()
    user.drag((1803, 1002), (960, 540), Qt.MouseButton.MiddleButton)
    user.scroll((1803, 1002), notches)
    QApplication.sendEvent(user.window.canvas, QEvent(QEvent.Type.Leave))  # No cross hairs.
    image = user.window.canvas.grab().toImage()
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)
    ys, xs = np.nonzero(pixels[..., 1] > 128)
    painted = np.array([xs.min(), ys.min(), xs.max() + 1, ys.max() + 1])
    box = user.window.canvas.view.to_screen(Box(1800, 1000, 6, 4))
    assert painted / image.devicePixelRatio() == pytest.approx(
        [box.x, box.y, box.right, box.bottom], abs=1
    )


def test_the_canvas_is_exact_on_a_scaled_display():
    command = [sys.executable, "-m", "pytest", __file__, "-k", "any_zoom or is_painted"]
    result = subprocess.run(
        command, env=os.environ | {"QT_SCALE_FACTOR": "1.5"}, capture_output=True
    )
    assert result.returncode == 0, result.stdout.decode()


def test_keys_timeline_plot_and_playing_show_the_right_frame(user, demo):
    playhead, video = user.session.playhead, open_video(demo)
    for keys, frame in [("F F F D", 2), ("V V C Right", 13), ("End Left", 238), ("Home D", 0)]:
        user.press(*keys.split())
        user.wait_for_frame()
        assert playhead.frame == frame
        assert np.array_equal(playhead.picture[:, :], video[frame])
    workspace = user.window.workspace
    user.wait(lambda: workspace.plot.viewRange()[0][1] > 200)
    QTest.mouseClick(
        workspace.plot.viewport(), LEFT, pos=QPoint(round(workspace.timeline.x_of(225)), 30)
    )
    user.wait_for_frame()
    assert playhead.frame == 225
    shown = []
    playhead.shown.connect(lambda: shown.append(playhead.frame))
    user.press("Space")
    user.wait(lambda: playhead.frame == FRAMES - 1 and not playhead.playing)
    assert shown == list(range(226, FRAMES))


def test_esc_keeps_the_results_and_undo_takes_the_whole_run(user):
    running(user)
    user.press("Esc")
    user.wait_for_run()
    kept = dict(user.track.entries)
    assert 5 < len(kept) < FRAMES
    assert user.session.playhead.frame == max(kept)
    user.press("Ctrl+Z")
    assert list(user.track.entries) == [0]
    user.press("Ctrl+Z", "Ctrl+Shift+Z", "Ctrl+Y")
    assert user.track.entries == kept == user.session.project.store.document().tracks[1].entries


def test_undo_cancels_a_run_and_drops_its_late_results(user, qtbot):
    running(user)
    user.press("Ctrl+Z")
    qtbot.wait(200)
    assert (list(user.track.entries), user.session.runs.request) == ([0], None)


def test_a_drag_during_a_run_lands_on_the_frame_that_was_on_screen(user):
    running(user)
    frame = user.session.playhead.frame
    user.drag(
        STILL.centre,
        OTHER.centre,
        meanwhile=lambda: user.wait(lambda: frame + 9 in user.track.entries),
    )
    assert user.track.marks == [0, frame]
    assert user.track.is_stale(frame + 5)
    keyframe = user.track.entries[frame]
    user.wait_for_run()
    assert (len(user.track.labels()), user.track.entries[frame]) == (FRAMES, keyframe)
    user.press("Ctrl+Z")
    assert (user.track.marks, user.track.stale) == ([0], ())


def test_an_export_waits_for_an_interrupted_repair(user, tracker, tmp_path):
    running(user, 60)
    tracker.script = lambda _: (time.sleep(0.004) or OTHER, 0.95)
    user.go_to(40)
    user.draw(OTHER)
    user.press("Esc")
    user.wait_for_run()
    assert user.track.stale
    user.export(tmp_path / "out.ann")
    user.wait_for_run()
    boxes = read_alov(tmp_path / "out.ann")
    assert len(boxes) == len(user.track.entries)
    assert all(iou(boxes[frame], OTHER) > 0.7 for frame in boxes if frame > 3)


def test_a_waiting_export_takes_in_a_correction_made_meanwhile(user, tmp_path):
    running(user)
    user.export(tmp_path / "out.ann")
    user.draw(OTHER)
    assert not (tmp_path / "out.ann").exists()
    user.wait_for_run()
    boxes = read_alov(tmp_path / "out.ann")
    assert len(boxes) == FRAMES
    assert iou(boxes[user.track.marks[-1]], OTHER) > 0.95


def test_a_pause_says_why_and_outside_clears_the_guesses(user, tracker):
    scores = iter([0.9] * 30 + [0.01] * FRAMES)
    tracker.script = lambda _: (STILL, next(scores))
    user.draw(STILL)
    user.press("T")
    user.wait_for_run()
    assert "The tracker lost the object at frame 31" in user.notice
    assert user.session.playhead.frame == 31
    user.press("O")
    assert (max(user.track.entries), user.session.entry, user.notice) == (31, None, "")
    user.press("D")
    user.wait_for_frame()
    user.press("K")
    assert user.track.keyframes == [0, 30]
    user.press("Del")
    assert 30 not in user.track.entries


def test_a_failure_in_the_worker_is_told_and_loses_nothing(user, tracker):
    boxes = iter([STILL] * 20)
    tracker.script = lambda _: (next(boxes, None) or 1 / 0, 0.9)
    user.draw(STILL)
    user.press("T")
    user.wait_for_run()
    assert "ZeroDivisionError" in user.notice
    assert len(user.session.project.store.document().tracks[1].entries) == 21


def test_missing_weights_are_told_when_a_run_needs_them(launch, demo, monkeypatch):
    def offline(*_):
        raise WeightsError("Connect to the internet.")

    monkeypatch.setattr(Choice, "load", offline)
    user = launch(demo).wait_for_video()
    user.draw(STILL)
    assert not user.notice
    user.press("T")
    user.wait_for_run()
    assert "Connect to the internet" in user.notice


def test_a_full_disk_stops_the_run_and_what_is_shown_is_saved(user):
    store = user.session.project.store
    running(user)
    store._database.execute("PRAGMA max_page_count = 1")
    user.wait_for_run()
    assert "disk is full" in user.notice
    assert store.document().tracks[1] == user.track


def test_closing_during_a_run_keeps_its_boxes(user, launch, demo):
    running(user)
    project = user.session.project
    user.window.close()
    track = project.document.tracks[1]
    assert 5 < len(track.entries) < FRAMES
    assert launch(demo).wait_for_video().track == track


def test_bad_gestures_get_a_message_and_change_nothing(user):
    user.press("T")
    assert "Draw one" in user.notice
    user.drag((100, 100), (200, 100))
    assert "is empty" in user.notice
    user.drag((100, 100), (101, 101))
    user.drag((100, 100), (200, 200), meanwhile=lambda: user.press("F", "Esc"))
    assert (user.track.entries, user.session.playhead.wanted) == ({}, 0)


def test_an_unreadable_video_leaves_the_open_one(user, demo, tmp_path):
    (tmp_path / "<b>text.mp4").write_text("Your download has expired.")
    user.choose_file("Ctrl+O", tmp_path / "<b>text.mp4")
    user.wait(lambda: user.notice)
    assert user.notice.startswith("<b>text.mp4 is not a video")
    assert user.window.banner.label.textFormat() == Qt.TextFormat.PlainText
    assert user.session.video.path == demo


def test_a_dropped_video_opens_and_looking_leaves_no_file(launch, demo, tracker):
    user, data = launch(), QMimeData()
    data.setUrls([QUrl.fromLocalFile(demo)])
    rest = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(user.window, QDragEnterEvent(QPointF(9, 99), *rest))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(9, 99), *rest))
    assert user.wait_for_video().session.video.path == demo
    user.press("Ctrl+W")
    assert list(demo.parent.iterdir()) == [demo]


def test_an_import_asks_before_it_replaces_and_can_be_undone(user, tmp_path):
    (tmp_path / "in.ann").write_text("6 11 1 1 1 1 21 11 21\n")
    user.draw(STILL)
    user.import_file(tmp_path / "in.ann", "Replace")
    assert user.track.labels() == {5: Box(0, 0, 10, 20)}
    assert user.track.entries[5].source is Source.DRAWN
    user.activate()
    user.press("Ctrl+Z")
    assert list(user.track.entries) == [0]
