"""Many objects, and getting around, in the real window."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog

from annotations import LABEL
from boxtrail import open_video
from boxtrail.demo import FRAMES
from boxtrail.formats.importing import import_annotations
from boxtrail.formats.scene import Scene
from boxtrail.geometry import Box, iou
from boxtrail.tracking.registry import Choice
from boxtrail_app.window import keys, opening, theme
from boxtrail_app.window.actions import ACTIONS
from boxtrail_app.window.key_sheet import KeySheet
from boxtrail_app.window.objects.defining import AttributesDialog
from boxtrail_app.window.objects.listing import EYE, LOCK
from boxtrail_app.window.timeline.painting import ROW, RULER
from scripted import ByPlace
from user import LEFT

PLACES = [Box(100, 100, 120, 80), Box(400, 100, 120, 80), Box(700, 300, 120, 80)]
PATHS = [lambda _, box=box: box for box in PLACES]
SHIFT = Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def tracker(monkeypatch):
    tracker = ByPlace(PATHS, delay=0.001)
    monkeypatch.setattr(Choice, "load", lambda *_: tracker)
    return tracker


@pytest.fixture
def user(launch, demo, tracker):
    user = launch(demo).wait_for_video()
    for box in PLACES:
        user.draw(box, new=True)
    return user


def counts(user):
    return [len(track.labels()) for track in user.session.document.tracks.values()]


def click(user, point):
    QTest.mouseClick(user.window.canvas, LEFT, pos=user.on_screen(*point))


def type_in(user, text):
    """Into the field that has the focus."""
    field = QApplication.focusWidget()
    field.lineEdit().insert(text[1:])
    field.lineEdit().home(False)
    for key in (text[0], Qt.Key.Key_Return):
        QTest.keyClick(user.window.windowHandle(), key)


def test_objects_are_added_without_a_dialog_and_selected_by_click_or_key(user):
    assert (counts(user), user.track.id, QApplication.activeModalWidget()) == ([1, 1, 1], 3, None)
    click(user, PLACES[0].centre)
    assert user.track.id == 1
    user.press("Tab", "Tab", "Tab", "Shift+Tab")
    assert user.track.id == 3
    user.drag(PLACES[1].centre, np.add(PLACES[1].centre, (40, 0)))
    assert (user.track.id, round(user.session.entry.box.x, -1)) == (2, 440)
    QTest.mouseClick(user.window.workspace.timeline, LEFT, pos=QPoint(50, RULER + ROW // 2))
    assert (user.track.id, user.session.playhead.wanted) == (1, 0)
    user.go_to(30)
    user.drag((400, 100), (450, 150))
    assert (user.track.keyframes, counts(user)) == ([0, 30], [2, 1, 1])


def test_a_label_and_attributes_are_typed_in_and_new_objects_take_the_label(user):
    user.press("F2")
    type_in(user, LABEL)
    assert (user.track.label, user.window.canvas.hasFocus()) == (LABEL, True)
    user.window.controls.actions["attributes"].trigger()
    dialog = user.dialog(AttributesDialog)
    for row, column, text in ((0, 0, "pose"), (0, 1, "up, down"), (1, 0, "<b>name")):
        dialog.table.item(row, column).setText(text)
    dialog.table.item(0, 3).setCheckState(Qt.CheckState.Checked)
    dialog.accept()
    user.activate()
    user.go_to(20)
    pose, name = user.window.workspace.objects.details.fields.values()
    QTest.keyClick(pose, Qt.Key.Key_Down)
    name.begin()
    type_in(user, "tom")
    values = [user.session.document.values(user.track, frame) for frame in (19, 20)]
    assert values == [{"pose": pose, "<b>name": "tom"} for pose in ("up", "down")]
    assert user.session.runs.request is None  # The T of "tom" was no shortcut.
    user.draw(Box(50, 400, 60, 60), new=True)
    assert (user.track.id, user.track.label) == (4, LABEL)


def test_all_are_tracked_in_one_run_and_one_undo_step(user, tracker):
    frames = iter(range(999))
    tracker.lost = lambda path, _: path is PATHS[1] and next(frames) >= 40
    whole = []
    user.session.playhead.shown.connect(lambda: whole.append(len(user.session.here())))
    user.press("Ctrl+T")
    user.wait_for_run()
    assert counts(user) == [FRAMES, 41, FRAMES]
    assert user.notice.startswith("Paused for object 2. The tracker lost the object at frame 41")
    assert (user.track.id, user.session.playhead.frame, min(whole)) == (2, 41, 2)
    user.press("Ctrl+Z")
    assert counts(user) == [1, 1, 1]


def test_correcting_locking_or_deleting_one_object_lets_the_others_go_on(user, tracker):
    tracker.delay = 0.003
    user.press("Ctrl+T")
    user.wait(lambda: min(counts(user)) > 5)
    user.drag(PLACES[0].centre, np.add(PLACES[0].centre, (9, 0)))
    user.press("Tab", "Ctrl+L")
    locked = user.track
    user.wait_for_run()
    assert counts(user) == [FRAMES, len(locked.labels()), FRAMES]
    assert len(user.session.document.tracks[1].keyframes) == 2
    user.press("Ctrl+Del")
    assert "object 2 is locked" in user.notice
    user.press("Ctrl+L", "Ctrl+Del")
    assert list(user.session.document.tracks) == [1, 3]


def test_all_are_filled_and_the_tour_goes_to_the_doubtful_object(user, tracker):
    user.go_to(40)
    for box in (PLACES[0]._replace(y=400), *PLACES[1:]):
        user.press("Tab")
        user.draw(box)
    tracker.lost = lambda path, _: path is PATHS[0]
    user.press("Ctrl+F")
    user.wait_for_run()
    assert counts(user) == [41, 41, 41]
    user.press("]")
    assert user.track.id == 1


def test_split_swap_and_merge(user):
    user.press("Ctrl+T")
    user.wait_for_run()
    user.go_to(100)
    user.press("Alt+M")
    assert (user.track.id, counts(user)) == (4, [FRAMES, FRAMES, 100, FRAMES - 100])
    user.press("Ctrl+M")
    (dialog := user.dialog(QInputDialog)).accept()  # The likeliest partner comes first.
    assert (dialog.textValue(), counts(user)) == ("object 3", [FRAMES] * 3)
    user.activate()
    user.press("X")
    user.dialog(QInputDialog).accept()
    assert [iou(user.track.labels()[f], PLACES[at]) > 0.9 for f, at in ((99, 2), (100, 1))] == [
        True
    ] * 2


def test_a_range_is_deleted_marked_occluded_or_marked_complete(user):
    user.press("T")
    user.wait_for_run()
    timeline = user.window.workspace.timeline
    start, end = (QPoint(round(timeline.x_of(frame)), 10) for frame in (60, 50))
    QTest.mousePress(timeline, LEFT, SHIFT, start)
    QTest.mouseMove(timeline, end)
    QTest.mouseRelease(timeline, LEFT, SHIFT, end)
    user.press("Q", "Del")
    assert user.track.occluded == (range(50, 61),)
    assert sorted(set(range(FRAMES)) - user.track.labels().keys()) == [*range(50, 61)]
    user.press("Home", "B", "V", "B", "Ctrl+K")
    assert user.session.document.complete == (range(11),)


def test_the_lists_lock_and_eye(user):
    table = user.window.workspace.objects.list
    for row, column in ((0, LOCK), (1, EYE)):
        QTest.mouseClick(
            table.viewport(), LEFT, pos=table.visualRect(table.model().index(row, column)).center()
        )
    assert [(t.id, t.locked) for t, _ in user.session.here()] == [(1, True), (3, False)]
    before = user.session.document.tracks[1]
    click(user, PLACES[0].centre)
    user.drag(PLACES[0].centre, PLACES[2].centre)
    assert (user.track, "is locked" in user.notice) == (before, True)


def test_nudges_in_a_row_are_one_undo_step(user):
    box = user.session.entry.box
    user.press("Shift+Right", "Shift+Right", "Shift+Up", "Ctrl+Down")
    assert user.session.entry.box == pytest.approx(np.add(box, (2, -1, 0, 1)))
    user.press("Ctrl+Z")
    assert user.session.entry.box == box


def test_the_timeline_zooms_with_the_plot_and_follows_the_playhead(user):
    views = user.window.workspace
    user.press("Ctrl+G")
    (dialog := user.dialog(QInputDialog)).setIntValue(120)
    dialog.accept()
    user.activate()
    user.press("Ctrl+=", "Ctrl+=")
    assert views.axis.frames == range(90, 150)
    user.wait(lambda: views.plot.viewRange()[0] == [89.5, 149.5])
    user.go_to(149)
    user.press("F", ".", ".", ",")
    assert (150 in views.axis.frames, user.session.playhead.speed) == (True, 2)


def test_the_close_up_shows_the_selected_object(user):
    closeup, picture = user.window.workspace.closeup, user.session.playhead.picture
    for box in PLACES:
        user.press("Tab")
        image = closeup.grab().toImage()
        shown = image.pixelColor(image.rect().center()).getRgb()[:3]
        assert shown == pytest.approx(picture[round(box.centre[1]), round(box.centre[0])], abs=12)


@pytest.mark.parametrize("name", keys.MAPS)
def test_no_key_does_two_things(name, qapp):
    bound = keys.KeyMap(name).keys({name: action.keys for name, action in ACTIONS.items()})
    pressed = [QKeySequence(key).toString() for own in bound.values() for key in own]
    assert len(pressed) == len(set(filter(None, pressed)))


def test_keys_theme_and_layout_are_remembered(user, launch, demo):
    user.press("F1")
    sheet = user.dialog(KeySheet)
    QTest.keyClick(sheet.maps, Qt.Key.Key_Down)
    sheet.table.scrollToItem(row := sheet.rows["new"])
    QTest.mouseClick(sheet.table.viewport(), LEFT, pos=sheet.table.visualItemRect(row).center())
    QTest.keyClick(sheet.field, Qt.Key.Key_T)
    user.wait(lambda: "Track forward" in sheet.told.text())
    sheet.close()
    user.activate()
    user.window.controls.actions["light"].trigger()
    user.press("Z")
    user.window.close()

    again = launch(demo).wait_for_video()
    assert (theme.now(), again.window.docks.closeup.isVisible()) == (theme.LIGHT, False)
    assert "T adds an object" in again.window.status.advice.text()
    again.press("D", "D", "A", "T")
    assert (again.session.playhead.wanted, again.window.canvas.drawing) == (1, "new")


def test_an_export_with_images_can_be_stopped_and_a_render_written(user, tmp_path):
    user.export(tmp_path / "job", "cvat", images=True)
    user.wait(lambda: user.session.transfers.share > 0.02)
    user.press("Esc")
    user.wait_for_run()
    assert (user.notice, list(tmp_path.glob("*job*"))) == ("Stopped. job was not written.", [])
    user.choose_file("Ctrl+Shift+E", tmp_path / "shown")
    user.wait_for_run()
    assert len(open_video(tmp_path / "shown.mp4")) == FRAMES


def test_an_export_asks_before_it_replaces_and_outlasts_closing(user, tmp_path):
    (path := tmp_path / "job.xml").write_text("old")
    user.export(path)
    assert path.read_text() == "old"
    document = user.session.document
    user.answer("Replace")
    user.window.close()
    back = import_annotations(path, Scene()).document
    assert [replace(t, carried={}, entries=None) for t in back.tracks.values()] == [
        replace(t, entries=None) for t in document.tracks.values()
    ]


def test_an_import_asks_what_is_open_and_adds_its_objects(user, tmp_path):
    rows = ["NaN,NaN,NaN,NaN" if 10 <= frame < 20 else "11,11,40,30" for frame in range(FRAMES)]
    (tmp_path / "boxes.txt").write_text("\n".join(rows))
    user.import_file(tmp_path / "boxes.txt", "OTB", "Absent", "Add")
    assert (user.track.id, counts(user)) == (4, [1, 1, 1, FRAMES - 10])
    assert (user.track.labels()[0], user.track.is_outside(15)) == ((10, 10, 40, 30), True)


def test_a_moved_video_is_found_again(user, launch, demo, tmp_path_factory):
    document = user.session.document
    user.window.close()
    moved = demo.rename(tmp_path_factory.mktemp("moved") / "other name.mp4")
    again = launch(demo)
    again.wait(lambda: "is missing" in again.notice)
    QTest.mouseClick(again.window.banner.cure, LEFT)
    again.choose_file("", moved)
    assert again.wait_for_video().session.document == document


@pytest.mark.parametrize("place", ["renamed.mp4", "elsewhere/clip.mp4"])
def test_opening_a_moved_video_brings_its_work_along(user, launch, demo, place):
    document = user.session.document
    user.window.close()
    (demo.parent / "elsewhere").mkdir()
    assert launch(demo.rename(demo.parent / place)).wait_for_video().session.document == document


def test_the_first_frame_shows_while_a_video_is_indexed(demo, monkeypatch):
    monkeypatch.setattr(opening, "PREVIEW_AFTER", 0)
    opening.open_work(demo, 0, [], (news := []).append)
    first, opened = (each for each in news if not isinstance(each, float))
    opened.project.close()
    assert np.array_equal(first.picture, opened.picture)


def test_showing_a_video_does_not_wait_for_torch():
    script = "import sys, boxtrail_app.window.workspace; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
