"""The tracker settings, the inspector and the comparison, through the real window."""

import csv
import random
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox, QFileDialog

from boxtrail import create_tracker, open_video
from boxtrail.assist.replay import Replayer, Trial
from boxtrail.demo import SIZE, true_box
from boxtrail.document.edits import take_results
from boxtrail.geometry import iou
from boxtrail.tracking.registry import Choice
from boxtrail.tracking.variants import Variant
from boxtrail.video.base import no_progress
from boxtrail.video.writing import write_video
from boxtrail_app.window.commands import boxes
from boxtrail_app.window.inspector.compare_dialog import CompareDialog
from boxtrail_app.window.settings_dialog import SettingsDialog
from boxtrail_resources import HEADS
from user import LEFT

LENGTH = 24


@pytest.fixture
def user(launch, frames, tmp_path):
    write_video(tmp_path / "clip.mp4", frames[:LENGTH], SIZE)
    user = launch(tmp_path / "clip.mp4").wait_for_video()
    user.draw(true_box(0))
    return user


def track(user):
    user.press("T")
    user.wait_for_run()


def pick(combo, text):
    combo.setCurrentText(text)
    assert combo.currentText() == text
    combo.activated.emit(combo.currentIndex())


def inspect(user, frame):
    inspection = user.window.workspace.inspector.inspection
    user.go_to(frame)
    user.wait(lambda: inspection.insight or inspection.failure)
    assert not inspection.failure
    return inspection


def export(user, button, path):
    QTest.mouseClick(button, LEFT)
    user.choose_file("", path)
    user.wait(lambda: not any(d.isVisible() for d in user.window.findChildren(QFileDialog)))
    if path.suffix == ".png":
        return cv2.imread(str(path))
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", ["branchout", "cdcnn"])
def test_inspecting_shows_the_object_and_changes_no_result(frames, name):
    runs = []
    for inspecting in (False, True):
        tracker = create_tracker(name)
        tracker.inspecting = inspecting
        tracker.init(frames[0], true_box(0))
        runs.append([tracker.update(frame) for frame in frames[1:10]])
    assert runs[0] == runs[1]
    for frame, result in enumerate(runs[1], 1):
        insight, (x, y) = result.insight, true_box(frame).centre
        assert min(iou(box, true_box(frame)) for box in insight.boxes) > 0.5
        heat, region = insight.heat.mean(0), insight.region
        cell = np.array([(y - region.y) / region.h, (x - region.x) / region.w]) * len(heat) - 0.5
        assert np.unravel_index(heat.argmax(), heat.shape) == pytest.approx(cell, abs=1.5)
        assert len(insight.crops) == 2 * any(result.updated)
    positives, negatives = next(r.insight.crops for r in runs[1] if r.insight.crops)
    assert np.mean(positives, (0, 1, 2))[0] > np.mean(negatives, (0, 1, 2))[0] + 20  # It is orange.


def test_live_insights_with_hide_solo_heat_and_export(user, tmp_path):
    user.press("I")
    inspector, canvas = user.window.workspace.inspector, user.window.canvas
    track(user)
    assert sorted(inspector.inspection.trace.insights) == list(range(1, LENGTH))
    user.wait(lambda: len(inspector.chips) == 10 and inspector.export.isEnabled())
    views = [canvas.grab().toImage()]
    for chip in inspector.chips:
        QTest.mouseClick(chip, LEFT)
    views.append(canvas.grab().toImage())
    pick(inspector.focus, "Branch 7, two layers")
    user.wait(inspector.solo.isEnabled)
    for box in (inspector.solo, inspector.heat):
        box.click()
        views.append(canvas.grab().toImage())
    assert [inspector.overlay.shows(k) for k in range(10)] == [k == 6 for k in range(10)]
    assert all(views.count(view) == 1 for view in views)
    assert export(user, inspector.export, tmp_path / "a.png").std() > 20
    rows = export(user, inspector.export, tmp_path / "a.csv")
    entry = user.track.entries[8]
    assert [int(rows[7][f"trained_{k}"]) for k in range(1, 11)] == list(entry.updated)
    pairs = [float(value) for name, value in rows[7].items() if name.startswith("disagreement")]
    assert (len(pairs), np.mean(pairs)) == (45, pytest.approx(entry.measures["diversity"], 1e-3))


def test_a_past_frame_is_replayed_as_it_was_even_after_a_correction_and_reopening(user, tmp_path):
    track(user)
    before = dict(user.track.entries)
    pick(user.window.controls.picker, "CD-CNN")
    user.go_to(16)
    user.draw(true_box(16)._replace(w=70))
    user.wait_for_run()
    after = dict(user.track.entries)
    plot = user.window.workspace.plot
    user.wait(lambda: "Error-bound term" in plot.legend.text())
    user.window.close_video()
    user.window.open(tmp_path / "clip.mp4")
    user.wait_for_video().press("I")
    inspection = inspect(user, 20)
    assert (inspection.run.tracker, inspection.trace.differs_from) == ("cdcnn", None)
    assert inspection.trace.results[20].measures == after[20].measures
    assert inspect(user, 16).run.id == 1  # The corrected frame shows the run that it overruled.
    runs = user.window.workspace.inspector.runs
    user.wait(lambda: runs.findText("Run 1: BranchOut") > 0)
    pick(runs, "Run 1: BranchOut")
    results = inspect(user, 22).trace.results
    assert [results[n].box.clipped(SIZE) for n in range(1, 23)] == [
        before[n].box for n in range(1, 23)
    ]
    assert user.track.entries == after


def test_a_replay_that_differs_or_cannot_be_done_says_so(user):
    track(user)
    project, inspector = user.session.project, user.window.workspace.inspector
    project.edit(
        "Track", take_results(user.track, {3: replace(user.track.entries[3], confidence=0.4)}, ())
    )
    user.go_to(5)
    user.press("I")
    user.wait(lambda: "parts from the stored run at frame 3" in inspector.state.text())
    project.runs[1] = replace(project.runs[1], weights="others")
    user.go_to(9)
    user.wait(lambda: "made with other weights" in inspector.state.text())


def test_a_replay_goes_on_from_where_it_stopped(user, tmp_path):
    replayer = Replayer(open_video(tmp_path / "clip.mp4"))
    trial = Trial.from_keyframe(user.track, 9, LENGTH, Choice())
    passes = [dict(replayer.up_to(trial, frame, no_progress)) for frame in (2, 4, 3)]
    replayer.close()
    assert [list(results) for results in passes] == [[1, 2], [3, 4], [1, 2, 3]]
    assert passes[1][3] == passes[2][3]


def test_two_runs_are_compared_without_touching_the_annotations(user, tmp_path):
    steps, entries = list(user.session.project.undo_steps), dict(user.track.entries)
    user.window.controls.actions["compare"].trigger()
    dialog = user.window.findChild(CompareDialog)
    assert [picker.currentText() for picker in dialog.pickers] == ["BranchOut", "BranchOut (naive)"]
    pick(dialog.pickers[1], "CD-CNN")
    QTest.mouseClick(dialog.run, LEFT)
    user.wait(lambda: dialog.state.text().startswith("23 of 23"))
    assert all(iou(side.box, true_box(23)) > 0.6 for side in dialog.comparison.pairs[23])
    rows = export(user, dialog.export, tmp_path / "both.csv")
    assert [(row["frame"], row["tracker"]) for row in rows[:2]] == [
        ("1", "BranchOut"),
        ("1", "CD-CNN"),
    ]
    assert export(user, dialog.export, tmp_path / "both.png").std() > 20
    assert (user.session.project.undo_steps, user.track.entries) == (steps, entries)
    assert not user.session.project.runs
    QTest.mouseClick(dialog.run, LEFT)  # Closing the window must end this run's threads too.


def test_settings_reach_the_run_and_are_remembered(user, launch):
    user.press("Ctrl+,")
    dialog = user.window.findChild(SettingsDialog)
    ok = dialog.findChild(QDialogButtonBox).button(QDialogButtonBox.StandardButton.Ok)
    dialog.updates.setCurrentIndex(dialog.updates.findData("naive"))
    dialog.shallow.setValue(0)
    dialog.deep.setValue(0)
    ok.click()
    assert "1 to 32" in dialog.problem.text()
    dialog.deep.setValue(3)
    ok.click()
    user.activate()
    track(user)
    assert (True,) * 3 in [entry.updated for entry in user.track.entries.values()]
    user.wait(lambda: len(user.window.workspace.plot.curves) == 3)
    user.window.close()
    assert launch().window.controls.picker.currentText() == "BranchOut (naive, 0+3 branches)"


def test_the_window_loads_heads_and_refuses_anothers(user, tmp_path):
    heads = HEADS / "cdcnn-fast-none.safetensors"

    def load(file):
        user.window.controls.actions["load_weights"].trigger()
        user.choose_file("", file)

    load(heads)
    assert "trained for the tracker 'cdcnn', not 'branchout'" in user.notice
    pick(user.window.controls.picker, "CD-CNN")
    load(heads)
    assert user.session.runs.choice.heads == heads
    (tmp_path / "junk.safetensors").write_text("junk")
    load(tmp_path / "junk.safetensors")
    user.wait(lambda: "does not hold MobileNetV2, ResNet-18" in user.notice)
    user.wait(lambda: user.session.runs.choice.weights is None)


def test_the_inspector_keeps_up_with_a_user_who_does_anything(user, qtbot):
    dice, inspector = random.Random(0), user.window.workspace.inspector
    keys = ["T", "Shift+T", "Esc", "I", "F", "V", "C", "Ctrl+Z", "Ctrl+Y", "O", "Del", "Space", "K"]
    choices = [Choice(), Choice("cdcnn"), Choice(variant=Variant(branches=(12, 2)))]
    user.press("I")
    inspector.heat.click()
    for _ in range(120):
        if (luck := dice.random()) < 0.1:
            user.window.choices.choose(dice.choice(choices))
        elif luck < 0.2:
            boxes.draw(user.session, true_box(user.session.playhead.frame))
        elif luck < 0.3:
            inspector.inspection.pin(dice.choice([None, *user.session.project.runs]))
            inspector.focus.setCurrentIndex(inspector.focus.count() - 1)
        else:
            user.press(dice.choice(keys))
        qtbot.wait(dice.choice([0, 10, 150]))
    if not inspector.inspection.active:
        user.press("I")
    boxes.draw(user.session, true_box(user.session.playhead.frame))
    user.wait_for_run()
    run = next(iter(user.session.project.runs.values()))
    inspector.inspection.pin(run.id)
    assert inspect(user, run.legs[0][2][0]).trace.differs_from is None
