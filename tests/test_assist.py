import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxtrail.assist.filler import REJOINED_FRAMES
from boxtrail.assist.follow import PATIENCE
from boxtrail.assist.plan import Reach
from boxtrail.assist.repairs import plan_repairs
from boxtrail.document import edits
from boxtrail.document.entry import Entry, Source
from boxtrail.errors import BoxtrailError
from boxtrail.geometry import Box
from jobs import LENGTH, Job, failing
from scripted import NumberedVideo, Scripted, elsewhere, truth


def test_tracking_passes_over_keyframes_and_outside_frames():
    job, tracker = Job(0, 30, 70), Scripted()
    job.track = edits.mark_outside(job.track, 50, LENGTH)
    job.follow(0, tracker)
    assert job.unlabelled() == list(range(50, 70))
    assert [job.track.entries[f] for f in (0, 30, 70)] == [Entry(truth(f)) for f in (0, 30, 70)]
    assert tracker.taught == [(frame, truth(frame)) for frame in (0, 30, 70)]
    assert tracker.moves == [30, 70]


def test_tracking_backward_stops_at_frame_0():
    job = Job(20)
    assert [step.frame for step in job.follow(20, step=-1)] == list(range(19, -1, -1))


def test_a_run_needs_a_box_and_somewhere_to_go():
    with pytest.raises(BoxtrailError, match="no box on this frame"):
        Job(5).follow(0)
    with pytest.raises(BoxtrailError, match="no frame to track after"):
        Job(LENGTH - 1).follow(LENGTH - 1)


def test_a_short_loss_is_bridged():
    job = Job(0)
    job.follow(0, failing(range(40, 39 + PATIENCE), 0.01))
    assert job.unlabelled() == job.wrong() == []
    assert job.track.entries[41].source is Source.INTERPOLATED


def test_a_short_trip_out_of_the_picture_gets_no_boxes():
    job, at_edge = Job(0), Box(359, 60, 40, 30)
    job.follow(0, Scripted(lambda frame: (at_edge, 0.01 if 40 <= frame < 43 else 0.9)))
    assert job.unlabelled() == list(range(40, 43))


def test_a_long_loss_pauses_and_a_second_run_searches_on():
    job, tracker = Job(0), failing(range(40, 42 + PATIENCE), 0.01)
    pause = job.follow(0, tracker)[-1].pause
    assert (pause.frame, pause.reason) == (40, "The tracker lost the object")
    assert job.unlabelled() == list(range(40, LENGTH))
    assert job.track.entries[40].is_lost
    assert job.follow(40, tracker)[-1].pause is None
    assert job.unlabelled() == job.wrong() == []


def test_a_distant_find_after_a_loss_is_put_to_the_user():
    job = Job(0)
    jumping = Scripted(
        lambda f: (truth(f) if f < 43 else elsewhere(f), 0.01 if 40 <= f < 43 else 0.9)
    )
    pause = job.follow(0, jumping)[-1].pause
    assert (pause.frame, "jumped" in pause.reason, job.wrong()) == (43, True, [])
    assert job.follow(43, jumping)[-1].pause is None


def test_a_cut_pauses_the_run_even_at_a_high_score(monkeypatch):
    shots = np.random.default_rng(0).integers(0, 256, (2, 240, 400, 3), np.uint8)
    monkeypatch.setattr(NumberedVideo, "_read", lambda _, number: shots[int(number >= 30)])
    job, tracker = Job(0), Scripted(lambda _: (truth(0), 0.9))
    pause = job.follow(0, tracker)[-1].pause
    assert (pause.frame, pause.reason) == (30, "The picture changed abruptly")
    assert job.unlabelled() == list(range(30, LENGTH))
    assert job.follow(30, tracker)[-1].pause is None


def test_an_object_that_leaves_pauses_the_run_even_at_a_high_score():
    leaving = Scripted(lambda frame: (Box(min(300.0 + 4 * frame, 380), 60, 40, 30), 0.9))
    pause = Job(0).follow(0, leaving)[-1].pause
    assert (pause.frame, pause.reason) == (19, "The object seems to have left the picture")


def test_keep_lost_gives_the_trackers_own_box_on_every_frame():
    job = Job(0)
    job.follow(0, failing(range(40, 90), 0.01), keep_lost=True)
    assert (job.unlabelled(), job.wrong()) == ([], list(range(40, 90)))


def test_a_correction_refills_its_gap_and_resumes():
    job, tracker = Job(0), Scripted()
    job.follow(0, failing(range(40, LENGTH), 0.8), stop_after=60)
    job.correct(60, tracker)
    assert sorted(tracker.looks) == [*range(1, 60), *range(61, LENGTH)]
    assert [frame for frame, _ in tracker.taught] == [60, 0]
    assert job.unlabelled() == job.wrong() == []


def test_in_a_long_gap_a_correction_repairs_only_as_far_back_as_the_drift():
    job, tracker = Job(0, length=250), Scripted()
    job.follow(0, failing(range(200, 250), 0.8), stop_after=220)
    job.correct(220, tracker)
    assert tracker.looks == [*range(219, 199 - REJOINED_FRAMES, -1), *range(221, 250)]
    assert job.unlabelled() == job.wrong() == []


def test_a_correction_gives_no_boxes_where_the_object_was_out_of_the_picture():
    job, at_edge = Job(0), Box(359, 60, 40, 30)
    tracker = Scripted(lambda f: (at_edge._replace(x=min(50 + 9 * f, 359)), 0.99 * (f < 40)))
    job.follow(0, tracker)
    job.track = edits.draw(job.track, 60, at_edge, LENGTH)
    job.run(plan_repairs(job.track), tracker)
    assert job.unlabelled() == [*range(40, 60), *range(61, LENGTH)]


@pytest.mark.parametrize(
    ("reach", "step", "tracked"),
    [
        (Reach(5), 1, [*range(21, 26)]),
        (Reach(15), 1, [*range(21, 30), *range(31, 36)]),
        (Reach(to_keyframe=True), 1, [*range(21, 30)]),
        (Reach(to_keyframe=True), -1, [*range(19, 10, -1)]),
        (Reach(500), -1, [*range(19, 10, -1), *range(9, -1, -1)]),
    ],
)
def test_a_run_goes_as_far_as_asked(reach, step, tracked):
    assert [s.frame for s in Job(10, 20, 30).follow(20, step=step, reach=reach)] == tracked


def test_tracking_passes_over_checked_boxes_and_goes_on_from_them():
    job, tracker = Job(0), Scripted()
    job.follow(0)
    job.track = edits.check(job.track, range(10, 20))
    job.follow(0, tracker)
    assert (tracker.looks, tracker.moves) == ([*range(1, 10), *range(20, LENGTH)], [19])


def test_an_occlusion_that_defeats_both_passes_is_interpolated():
    job = Job(0)
    job.follow(0, failing(range(40, LENGTH), 0.01))
    job.correct(70, failing(range(60), 0.01))
    assert job.unlabelled() == job.wrong() == []
    assert {job.track.entries[f].source for f in range(40, 60)} == {Source.INTERPOLATED}


def test_stale_boxes_that_a_paused_repair_cannot_reach_become_guesses():
    job = Job(0)
    job.follow(0, failing(range(20, LENGTH), 0.8))
    assert job.correct(30, failing(range(50, LENGTH), 0.01))[-1].pause.frame == 50
    assert (job.track.stale, job.wrong(), job.unlabelled()) == ((), [], list(range(50, LENGTH)))


@given(st.lists(st.tuples(st.integers(21, LENGTH - 1), st.integers(1, 60)), min_size=1, max_size=4))
def test_interrupted_corrections_never_export_drift_and_can_be_finished(corrections):
    job = Job(0)
    job.follow(0, failing(range(20, LENGTH), 0.8))
    for frame, stop_after in corrections:
        job.draw(frame)
        if plan := plan_repairs(job.track):
            job.run(plan, stop_after=stop_after)
        assert job.wrong() == []
    for _ in range(10):
        if plan := plan_repairs(job.track):
            job.run(plan)
    assert job.unlabelled() == job.wrong() == []
    assert job.track.keyframes == sorted({0, *(frame for frame, _ in corrections)})
