import copy
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxtrail.assist.replay import recorded_choice
from boxtrail.document import edits
from boxtrail.document.locate import (
    open_project,
    project_path,
    read_copy,
    scratch_project,
    video_of,
)
from boxtrail.document.spans import describe, without
from boxtrail.document.store import VERSION
from boxtrail.document.track import Change, Course, Entry, Source
from boxtrail.errors import ProjectError
from boxtrail.geometry import Box
from boxtrail.tracking.registry import Choice
from strategies import boxes

LENGTH = 30
BOX = Box(1.5, 2.25, 30.0, 40.0)
frames = st.integers(0, LENGTH - 1)
spans = st.builds(lambda a, b, step: range(a, b)[::step], frames, frames, st.sampled_from([1, -1]))


def tracked(box=BOX, lost=False):
    return Entry(box, Source.TRACKED, lost, 1, 0.7, (0.1, 0.9), (True, False), doubt=1 - 0.7)


def project_of(video):
    return open_project(project_path(video, "print", LENGTH), "print")


@pytest.fixture
def video(tmp_path):
    path = tmp_path / "vidéo #1?%20.mp4"
    path.touch()
    return path


@st.composite
def some_edit(draw):
    frame, box, span, lost = draw(frames), draw(boxes), draw(spans), draw(st.booleans())
    choices = [
        lambda track: edits.draw(track, frame, box, LENGTH),
        lambda track: edits.mark_outside(track, frame, LENGTH),
        lambda track: edits.erase(track, frame, LENGTH, onward=lost),
        lambda track: edits.replace_all(track, dict.fromkeys(span[::5], box)),
        lambda track: edits.take_results(track, dict.fromkeys(span, tracked(box, lost)), []),
        lambda track: edits.check(track, span, not lost),
    ]
    return choices[draw(st.sampled_from([0, 0, 1, 2, 3, 4, 4, 5]))]


@given(st.lists(some_edit(), max_size=10))
def test_edits_undo_redo_and_are_in_the_file(makers):
    with tempfile.TemporaryDirectory() as folder:
        video = Path(folder) / "clip.mp4"
        with closing(project_of(video)) as project:
            states = [copy.deepcopy(project.track)]
            for make in makers:
                project.edit("Edit", make(project.track))
                states.append(copy.deepcopy(project.track))
                assert project.store.tracks() == project.tracks
                assert not any(map(project.track.is_stale, project.track.anchors))
                machine = (f for f, entry in project.track.entries.items() if not entry.is_mark)
                assert not any(map(project.track.is_outside, machine))
            for state in reversed(states[:-1]):
                project.undo()
                assert project.track == state == project.store.tracks()[1]
            for state in states[1:]:
                project.redo()
                assert project.track == state
        with closing(project_of(video)) as project:
            assert project.track == states[-1]
        assert os.listdir(folder) == ["clip.mp4.boxtrail"]


@given(st.lists(some_edit(), max_size=8))
def test_a_run_never_touches_an_anchor_or_an_outside_frame(makers):
    project = scratch_project("print", LENGTH)
    track = project.track
    for make in makers:
        project.edit("Edit", make(track))
    guarded = [f for f in range(LENGTH) if f in track.anchors or track.is_outside(f)]
    before = [track.entries.get(frame) for frame in guarded]
    project.edit("Track", edits.take_results(track, dict.fromkeys(range(LENGTH), tracked()), []))
    assert [track.entries.get(frame) for frame in guarded] == before
    assert not track.stale or all(f in guarded for span in track.stale for f in span)


@given(spans, spans)
def test_cutting_a_span_keeps_its_order(span, cut):
    assert [f for part in without([span], cut) for f in part] == [f for f in span if f not in cut]


def test_frames_are_described_as_spans():
    assert describe([12, 3, 10, 11]) == "frames 3, 10–12"
    assert describe(range(0, 20, 2)) == "frames 0, 2, 4, 6, 8, 10 and 4 more"


def test_a_run_is_one_undo_step_with_its_correction():
    project = scratch_project("print", LENGTH)
    track = project.track
    step = project.edit("Correct", edits.draw(track, 0, BOX, LENGTH))
    for frame in (1, 2, 1):
        project.edit("Track", edits.take_results(track, {frame: tracked()}, []), step)
    project.undo()
    assert not track.entries
    project.redo()
    assert sorted(track.entries) == [0, 1, 2]


@pytest.mark.parametrize("writable", [True, False])
def test_a_killed_process_loses_no_edit(video, monkeypatch, writable):
    script = f"""
import os
from dataclasses import replace
from pathlib import Path
from boxtrail.document import edits, locate
from boxtrail.geometry import Box
project = locate.open_project(locate.project_path(Path({str(video)!r}), "print", 30), "print")
step = None
for frame in range(9):
    step = project.edit("Draw", edits.draw(project.track, frame, Box(1, 2, 3, 4), 30), step)
os._exit(9)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    monkeypatch.setattr(os, "access", lambda *_: writable)
    with closing(project_of(video)) as project:
        assert project.track.keyframes() == list(range(9))


def test_a_full_disk_refuses_the_edit_and_keeps_the_rest(video):
    with closing(project_of(video)) as project:
        project.edit("Draw", edits.draw(project.track, 0, BOX, LENGTH))
        project.store._database.execute("PRAGMA max_page_count = 1")
        many = edits.take_results(project.track, dict.fromkeys(range(5000), tracked()), [])
        with pytest.raises(ProjectError, match="disk is full"):
            project.edit("Track", many)
        assert list(project.track.entries) == [0]
        assert len(project.undo_steps) == 1
        assert project.store.tracks() == project.tracks


def test_a_log_that_was_left_behind_is_not_mixed_into_a_new_project(video):
    Path(f"{video}.boxtrail-wal").write_text("edits")
    with pytest.raises(ProjectError, match="last edits of a project that has been moved"):
        project_of(video)


def test_a_project_opens_only_once(video):
    with closing(project_of(video)), pytest.raises(ProjectError, match="another Boxtrail window"):
        project_of(video)


@pytest.mark.parametrize(
    "fault", ["newer Boxtrail", "damaged", "not a Boxtrail", "different video"]
)
def test_a_refused_project_is_left_as_it_was(video, fault):
    project_of(video).close()
    path = project_path(video, "print", LENGTH)
    if fault == "newer Boxtrail":
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 999")
    elif fault != "different video":
        path.write_bytes(path.read_bytes()[:5000] if fault == "damaged" else b"some text")
    before = path.read_bytes()
    with pytest.raises(ProjectError, match=fault):
        open_project(path, "another" if fault == "different video" else "print")
    assert path.read_bytes() == before


def test_a_read_only_folder_sends_the_project_to_the_data_folder(video, home, monkeypatch):
    with closing(project_of(video)) as project:
        project.edit("Draw", edits.draw(project.track, 0, BOX, LENGTH))
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *_: False)
        with closing(project_of(video)) as project:
            assert project.path.is_relative_to(home)
            project.edit("Draw", edits.draw(project.track, 5, BOX, LENGTH))
    with closing(project_of(video)) as project:
        assert project.track.keyframes() == [0, 5]


def test_a_project_finds_its_video_after_both_moved(video, tmp_path_factory):
    path = project_path(video, "print", LENGTH)
    folder = tmp_path_factory.mktemp("moved")
    moved = path.rename(folder / "work.boxtrail")
    with pytest.raises(ProjectError, match="is missing"):
        video_of(moved)
    assert video.rename(folder / video.name) == video_of(moved)


def stored_as(path, version):
    with closing(sqlite3.connect(path)) as database:
        database.executescript((Path(__file__).parent / f"data/format_{version}.sql").read_text())
    return path


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_project_of_each_format_opens_whole(tmp_path, version):
    path = stored_as(tmp_path / "old.boxtrail", version)
    measured = replace(tracked(), measures={"diversity": 0.25})
    entries = {
        0: Entry(BOX),
        1: measured if version > 1 else tracked(),
        2: tracked(lost=True),
        3: Entry(BOX),
        9: Entry(Box(0, 0, 0, 0), absent=True),
    }
    legs = [Course(0, BOX, range(1, 30))]
    if version > 2:
        entries[4] = Entry(BOX, Source.INTERPOLATED, doubt=0.5, checked=True)
        legs.append(Course(3, BOX, range(2, 0, -1), BOX))
    with closing(open_project(path, "print")) as project:
        assert project.track.entries == entries
        assert project.track.stale == (range(2, 0, -1),)
        assert project.runs[1].legs == tuple(legs)
        assert recorded_choice(project.runs[1], Choice()).settings == Choice().settings
        assert project.new_run_id() == 2
        project.edit("Track", Change(1, {5: measured}, ()))
    with closing(open_project(path, "print")) as project:
        assert project.track.entries == entries | {5: measured}


def test_an_old_project_is_upgraded_only_when_it_is_opened_for_work(tmp_path):
    path = stored_as(tmp_path / "old.boxtrail", 1)
    with closing(read_copy(path)) as project:
        assert project.track.keyframes() == [0, 3]
    with pytest.raises(ProjectError, match="different video"):
        open_project(path, "another")
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (1,)
