"""Whatever happens to the process, the disk or the files, finished work is still there."""

import os
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from boxtrail.document import edits
from boxtrail.document.entry import Entry, Source
from boxtrail.document.locate import open_project, project_path, relink, video_of
from boxtrail.errors import ProjectError, UnlinkedError
from boxtrail.geometry import Box

LENGTH = 30
BOX = Box(1.5, 2.25, 30.0, 40.0)
WORKER = """
import sys
from itertools import count
from pathlib import Path
from boxtrail.assist.plan import plan_tracking
from boxtrail.assist.unattended import carry_out
from boxtrail.document import edits, locate
from scripted import NumberedVideo, Scripted, truth

project = locate.open_project(locate.project_path(Path(sys.argv[1]), "print", 30), "print")
project.listeners.append(
    lambda: print(*(len(t.entries) for t in project.document.tracks.values()), flush=True)
)
for first in count(project.document.next_id, 2):
    pair = [edits.keyed({0: truth(0)}, number) for number in (first, first + 1)]
    project.edit("Draw two", project.document.with_tracks(pair))
    plans = {track.id: plan_tracking(track, 0, 1, 30) for track in pair}
    carry_out(project, NumberedVideo(30), plans, Scripted())
"""


def project_of(video):
    return open_project(project_path(video, "print", LENGTH), "print")


@pytest.fixture
def video(tmp_path):
    path = tmp_path / "vidéo #1?%20.mp4"
    path.touch()
    return path


def test_a_process_killed_at_random_moments_loses_no_finished_edit(video, monkeypatch):
    """The worker edits and runs without end, and prints its tracks' lengths after each change."""
    luck = random.Random(0)
    for last in [False] * 7 + [True]:
        command = [sys.executable, "-c", WORKER, video]
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parent) as worker:
            said = worker.stdout.readline()
            time.sleep(luck.uniform(0, 0.2))
            worker.kill()
            said += worker.stdout.read()
        finished = list(map(int, said.split(b"\n")[-2].split()))
        if last:  # Its folder has become read-only since.
            monkeypatch.setattr(os, "access", lambda *_: False)
        with closing(project_of(video)) as project:
            tracks = project.document.tracks.values()
        assert len(tracks) in (len(finished), len(finished) + 2)
        assert all(len(t.entries) >= count for t, count in zip(tracks, finished, strict=False))
        assert all(list(t.entries) == list(range(len(t.entries))) for t in tracks)


def test_a_full_disk_refuses_the_edit_and_keeps_the_rest(video):
    with closing(project_of(video)) as project:
        project.edit("Draw", edits.keyed({0: BOX}))
        project.store._database.execute("PRAGMA max_page_count = 1")
        many = edits.take_results(
            project.document.tracks[1], dict.fromkeys(range(5000), Entry(BOX, Source.TRACKED)), []
        )
        with pytest.raises(ProjectError, match="disk is full"):
            project.edit("Track", many)
        assert list(project.document.tracks[1].entries) == [0]
        assert len(project.undo_steps) == 1
        assert project.store.document() == project.document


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
        project.edit("Draw", edits.keyed({0: BOX}))
    with monkeypatch.context() as patch:
        patch.setattr(os, "access", lambda *_: False)
        with closing(project_of(video)) as project:
            assert project.path.is_relative_to(home)
            project.edit("Draw", edits.keyed({0: BOX, 5: BOX}))
    with closing(project_of(video)) as project:
        assert project.document.tracks[1].keyframes == [0, 5]


def test_a_project_finds_its_video_after_both_moved(video, tmp_path_factory):
    path = project_path(video, "print", LENGTH)
    folder = tmp_path_factory.mktemp("moved")
    moved = path.rename(folder / "work.boxtrail")
    with pytest.raises(ProjectError, match="is missing"):
        video_of(moved)
    assert video.rename(folder / video.name) == video_of(moved)


def test_a_moved_video_is_relinked_and_another_is_not(video, tmp_path_factory):
    with closing(project_of(video)) as project:
        project.edit("Draw", edits.keyed({0: BOX}))
    moved = video.rename(tmp_path_factory.mktemp("elsewhere") / "renamed.mp4")
    with pytest.raises(UnlinkedError, match="is not the video"):
        relink(project.path, moved, "another")
    with pytest.raises(UnlinkedError, match="is missing"):
        video_of(project.path)
    relink(project.path, moved, "print")
    assert video_of(project.path) == moved
    with closing(project_of(moved)) as again:
        assert (again.path, again.document) == (project.path, project.document)


def test_one_changed_bit_in_a_box_is_noticed(video):
    with closing(project_of(video)) as project:
        project.edit("Draw", edits.keyed({0: BOX}))
    data = bytearray(project.path.read_bytes())
    data[data.index(project.document.tracks[1].entries.column("box").tobytes()) + 6] ^= 1
    project.path.write_bytes(data)
    with pytest.raises(ProjectError, match="damaged"):
        project_of(video)
    assert project.path.read_bytes() == data
