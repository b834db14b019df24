import copy
import os
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boxtrail.assist.replay import recorded_choice
from boxtrail.document import edits, entries, objects
from boxtrail.document.document import Attribute, Document, Job
from boxtrail.document.entries import Entries
from boxtrail.document.entry import Entry, Source
from boxtrail.document.locate import (
    open_project,
    project_path,
    read_copy,
    scratch_project,
)
from boxtrail.document.run import Course
from boxtrail.document.spans import describe, switched, without
from boxtrail.document.tables import VERSION
from boxtrail.document.track import Track
from boxtrail.errors import BoxtrailError, ProjectError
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


def changed(document, kind, number, other, frame, box, span, flag):
    """One of all the edits that there are. Some are refused."""
    track = document.tracks.get(number) or Track(number)
    partner = document.tracks.get(other) if other != number and track.entries else None
    span, attribute = span[:: span.step] or range(frame, frame + 1), Attribute("pose", flag)
    made = {
        "draw": lambda: [edits.draw(track, frame, box, LENGTH)],
        "outside": lambda: [edits.mark_outside(track, frame, LENGTH)],
        "occluded": lambda: [edits.mark_occluded(track, span, flag)],
        "erase": lambda: [edits.erase(track, span, LENGTH, onward=flag)],
        "import": lambda: [edits.keyed(dict.fromkeys(span[::3], box), number)],
        "results": lambda: [edits.take_results(track, dict.fromkeys(span, tracked(box, flag)), [])],
        "check": lambda: [edits.check(track, span, not flag)],
        "thin": lambda: [edits.thin(track, 7)],
        "value": lambda: [objects.set_value(track, attribute, frame, f"猫{other}")],
        "lock": lambda: [replace(track, locked=flag, hidden=not flag, label=f"<{other}>")],
        "split": lambda: objects.split(track, frame, document.next_id + 3),
        "merge": lambda: objects.merge(track, partner) if partner else [],
        "swap": lambda: objects.swap(track, partner, frame) if partner else [],
    }
    if kind == "complete":
        return replace(document, complete=switched(document.complete, span, flag))
    try:
        return document.with_tracks(made[kind]())
    except BoxtrailError:
        return document


KINDS = "draw draw import import results results outside occluded erase check thin value lock"
kinds = st.sampled_from(f"{KINDS} split merge merge swap swap complete".split())
ids = st.integers(1, 2)
some_edit = st.tuples(kinds, ids, ids, frames, boxes, spans, st.booleans())


@settings(max_examples=150)
@given(st.lists(some_edit, min_size=4, max_size=14))
def test_edits_undo_redo_and_are_in_the_file(plans):
    with tempfile.TemporaryDirectory() as folder, patch.object(entries, "PAGE", 8):
        video = Path(folder) / "clip.mp4"
        with closing(project_of(video)) as project:
            states = [copy.deepcopy(project.document)]
            for plan in plans:
                project.edit("Edit", changed(project.document, *plan))
                states.append(copy.deepcopy(project.document))
                assert project.store.document() == project.document
                for track in project.document.tracks.values():
                    assert not any(map(track.is_stale, track.anchors))
                    machine = (f for f, entry in track.entries.items() if not entry.is_mark)
                    assert not any(map(track.is_outside, machine))
            for state in reversed(states[:-1]):
                project.undo()
                assert project.document == state == project.store.document()
            for state in states[1:]:
                project.redo()
                assert project.document == state
        with closing(project_of(video)) as project:
            assert project.document == states[-1]
        assert os.listdir(folder) == ["clip.mp4.boxtrail"]


@given(st.lists(some_edit, max_size=8))
def test_a_run_never_touches_an_anchor_or_an_outside_frame(plans):
    document = Document()
    for plan in plans:
        document = changed(document, *plan)
    track = document.tracks.get(1) or Track(1)
    guarded = [f for f in range(LENGTH) if f in track.anchors or track.is_outside(f)]
    after = edits.take_results(track, dict.fromkeys(range(LENGTH), tracked()), [])
    assert list(map(after.entries.get, guarded)) == list(map(track.entries.get, guarded))
    assert all(frame in guarded for span in after.stale for frame in span)


@given(st.sets(st.integers(0, 600)), st.integers(0, 600), st.integers(0, 600))
def test_paged_entries_act_as_a_dict(held, start, stop):
    plain = {f: tracked(BOX._replace(x=f)) if f % 3 else Entry(BOX) for f in sorted(held)}
    paged, span = Entries.of(plain), range(start, stop)
    inside, rest = paged.within(span), paged.without(span[::-1])
    assert dict(inside) == {frame: entry for frame, entry in plain.items() if frame in span}
    assert list(rest) == [frame for frame in plain if frame not in span]
    assert rest.overlaid(inside) == plain == paged.overlaid(inside)
    assert (paged.get(-1), paged.get(601)) == (None, None)


@given(spans, spans)
def test_cutting_a_span_keeps_its_order(span, cut):
    assert [f for part in without([span], cut) for f in part] == [f for f in span if f not in cut]


def test_frames_are_described_as_spans():
    assert describe([12, 3, 10, 11]) == "frames 3, 10–12"
    assert describe(range(0, 20, 2)) == "frames 0, 2, 4, 6, 8, 10 and 4 more"


def test_a_run_is_one_undo_step_with_its_correction():
    project = scratch_project("print", LENGTH)
    step = project.edit("Correct", edits.keyed({0: BOX}))
    for frame in (1, 2, 1):
        track = project.document.tracks[1]
        project.edit("Track", edits.take_results(track, {frame: tracked()}, []), step)
    project.undo()
    assert not project.document.tracks
    project.redo()
    assert sorted(project.document.tracks[1].entries) == [0, 1, 2]


def stored_as(path, version):
    with closing(sqlite3.connect(path)) as database:
        database.executescript((Path(__file__).parent / f"data/format_{version}.sql").read_text())
    return path


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_project_of_each_format_opens_whole(tmp_path, version):
    path = stored_as(tmp_path / "old.boxtrail", version)
    measured = replace(tracked(), measures={"diversity": 0.25})
    stored = {
        0: Entry(BOX),
        1: measured if version > 1 else tracked(),
        2: tracked(lost=True),
        3: Entry(BOX),
        9: Entry(Box(0, 0, 0, 0), absent=True),
    }
    legs = [Course(0, BOX, range(1, 30))]
    if version > 2:
        stored[4] = Entry(BOX, Source.INTERPOLATED, doubt=0.5, checked=True)
        legs.append(Course(3, BOX, range(2, 0, -1), BOX))
    with closing(open_project(path, "print")) as project:
        track = project.document.tracks[1]
        assert track.entries == stored
        assert track.stale == (range(2, 0, -1),)
        assert project.runs[1].legs == tuple(legs)
        made_with = recorded_choice(project.runs[1], Choice())
        assert made_with.settings == Choice(preset="resnet").settings
        assert project.new_run_ids(1) == range(2, 3)
        project.edit("Track", edits.take_results(track, {5: measured}, []))
    with closing(open_project(path, "print")) as project:
        assert project.document.tracks[1].entries == stored | {5: measured}


def test_format_4_keeps_objects_labels_and_a_job(tmp_path):
    with closing(open_project(stored_as(tmp_path / "old.boxtrail", 4), "print")) as project:
        document, run = project.document, project.runs[1]
    pose, kind = Attribute("pose", True, "up", ("up", "down")), Attribute("kind")
    assert document.labels == {"object": (), 'a<b&"猫"': (pose, kind)}
    assert (document.complete, run.track, run.others) == (
        (range(2, 9),),
        1,
        "[[0, [[5, 6, 7, 8]]]]",
    )
    assert document.job == Job(range(10, 20, 3), range(4), "<meta />", ("<tag />",))
    about = (range(20, 25),), {"kind": "tabby"}, {"pose": ((22, "down"),)}, "#123456", True, True
    entries = Entries.of({20: Entry(BOX)})
    assert document.tracks[7] == Track(7, 'a<b&"猫"', entries, (), *about, {"z_order": "2"})


def test_an_old_project_is_upgraded_only_when_it_is_opened_for_work(tmp_path):
    path = stored_as(tmp_path / "old.boxtrail", 1)
    with closing(read_copy(path)) as project:
        assert project.document.tracks[1].keyframes == [0, 3]
    with pytest.raises(ProjectError, match="different video"):
        open_project(path, "another")
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (1,)
