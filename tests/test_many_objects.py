"""Runs of several objects."""

import threading
import time
from collections import Counter

import numpy as np
import pytest

from annotations import document_of
from boxtrail import Example, create_tracker
from boxtrail.assist import together
from boxtrail.assist.crowd import Crowd
from boxtrail.assist.line import straight_line
from boxtrail.assist.others import with_others
from boxtrail.assist.plan import gaps, plan_filling, plan_tracking
from boxtrail.assist.review import stretches
from boxtrail.assist.runner import Runner
from boxtrail.assist.steadying import steadied
from boxtrail.assist.unattended import carry_out
from boxtrail.demo import true_box
from boxtrail.document.edits import keyed
from boxtrail.document.locate import scratch_project
from boxtrail.errors import VideoError
from boxtrail.geometry import Box, iou
from boxtrail.video import shared
from scripted import ByPlace, NumberedVideo

LENGTH = 100


def lane(number):
    return lambda frame: Box(20.0 + frame, 45.0 * number, 30.0, 30.0)


class Counting(NumberedVideo):
    def __init__(self):
        super().__init__(LENGTH)
        self.reads = Counter()

    def _read(self, number):
        self.reads[number] += 1
        return super()._read(number)


@pytest.fixture(params=[1, 2, 8], ids="{} cores".format)
def cores(request, monkeypatch):
    monkeypatch.setattr(ByPlace, "cores", request.param)
    return request.param


def run(tracks, plans, paths, lost=lambda path, frame: False):
    project, video = scratch_project("", LENGTH), Counting()
    project.edit("Draw", document_of(*tracks))
    done = carry_out(project, video, dict(enumerate(plans, 1)), ByPlace(paths, lost))
    return project, video, done


@pytest.fixture(autouse=True)
def small_cache(monkeypatch):
    """Room for 16 frames."""
    monkeypatch.setattr(shared, "CACHE_BYTES", 16 * 400 * 240 * 3)


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.usefixtures("cores")
def test_all_objects_are_tracked_with_one_decode_a_frame_and_one_lost_stops_no_other(step):
    paths, starts = [lane(n) for n in (1, 2, 3)], [0, 0, 40] if step > 0 else [99, 99, 60]
    tracks = [
        keyed({f: path(f)}, n) for n, (path, f) in enumerate(zip(paths, starts, strict=True), 1)
    ]
    plans = [plan_tracking(track, track.keyframes[0], step, LENGTH) for track in tracks]
    project, video, done = run(
        tracks, plans, paths, lambda path, f: path is paths[0] and 30 < f < 70
    )
    first, second, third = (track.labels() for track in project.document.tracks.values())
    assert [(track, pause.frame) for track, pause in done.pauses] == [(1, 31 if step > 0 else 69)]
    assert (len(first), len(third)) == (31 - (step < 0), 60 + (step < 0))
    assert second == {frame: paths[1](frame) for frame in range(LENGTH)}
    assert video.reads == Counter(range(LENGTH))
    assert len(project.undo_steps) == 2


@pytest.mark.parametrize("at_once", [2, 24])
@pytest.mark.usefixtures("cores")
def test_all_objects_are_filled_in_one_run(monkeypatch, at_once):
    monkeypatch.setattr(together, "AT_ONCE", at_once)
    paths = [lane(n) for n in (1, 2, 3, 4)]
    tracks = [keyed({f: path(f) for f in (0, 90, 99)}, n) for n, path in enumerate(paths, 1)]
    project, video, _ = run(tracks, [plan_filling(track, gaps(track)) for track in tracks], paths)
    for track, path in zip(project.document.tracks.values(), paths, strict=True):
        assert track.labels() == {frame: pytest.approx(path(frame)) for frame in range(LENGTH)}
    assert video.reads.total() <= LENGTH * (1 if at_once > 2 else 2)


def test_what_is_left_of_a_run_finishes_it():
    track, video, seen = keyed({0: lane(1)(0), 50: lane(1)(50)}), NumberedVideo(LENGTH), []
    plan = plan_tracking(track, 0, 1, LENGTH)
    while plan.legs:
        reports = together.run_together(Runner(video), {1: plan}, ByPlace([lane(1)]))
        for _, (_, step, plan) in zip(range(7), reports, strict=False):  # noqa: B007
            seen.append(step.frame)
        reports.close()
    assert seen == [frame for frame in range(1, LENGTH) if frame != 50]


def test_reports_come_frame_by_frame_however_long_each_object_takes(cores):
    def slow(frame):
        time.sleep(0.002 * (frame % 3))
        lanes.add(threading.current_thread())
        return lane(1)(frame)

    paths, lanes = [slow, lane(2), lane(3)], set()
    plans = {n: plan_tracking(keyed({0: lane(n)(0)}, n), 0, 1, 40) for n in (1, 2, 3)}
    reports = together.run_together(Runner(NumberedVideo(40)), plans, ByPlace(paths))
    assert [step.frame for _, step, _ in reports] == [f for f in range(1, 40) for _ in plans]
    assert (len(lanes) > 1) == (cores > 1)


def test_one_objects_gaps_are_shared_out_and_each_is_filled_once(cores):
    track, tracker = keyed({f: lane(1)(f) for f in (0, 5, 50, 60, 70, 99)}), ByPlace([lane(1)])
    plan = plan_filling(track, gaps(track))
    reports = list(together.run_together(Runner(NumberedVideo(LENGTH)), {1: plan}, tracker))
    assert sorted(tracker.ends) == [(0, 5), (5, 50), (50, 60), (60, 70), (70, 99)]
    assert [len(left.legs) for _, step, left in reports if step.entries] == [4, 3, 2, 1, 0]
    assert any(step.frame > 50 for _, step, _ in reports[:4]) == (cores > 1)


@pytest.mark.usefixtures("cores")
def test_a_failure_in_one_lane_ends_the_run_and_its_threads():
    def failing(frame):
        if frame == 9:
            raise VideoError("Frame 9 is damaged.")
        return lane(2)(frame)

    plans = {n: plan_tracking(keyed({0: lane(n)(0)}, n), 0, 1, LENGTH) for n in (1, 2)}
    runner, tracker = Runner(NumberedVideo(LENGTH)), ByPlace([lane(1), failing])
    with pytest.raises(VideoError):
        list(together.run_together(runner, plans, tracker))
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("boxtrail")]


def test_tracks_that_cross_are_both_doubtful_there():
    paths = [lane(1), lambda frame: Box(120.0 - frame, 45.0, 30.0, 30.0), lane(3)]
    tracks = [keyed({0: path(0)}, n) for n, path in enumerate(paths, 1)]
    project, *_ = run(tracks, [plan_tracking(track, 0, 1, LENGTH) for track in tracks], paths)
    found = [[s.frames for s in stretches(track)] for track in project.document.tracks.values()]
    assert found == [[range(42, 59)], [range(42, 59)], []]


def test_a_tracker_is_shown_the_nearest_others_that_are_apart_from_its_object():
    own, places = Box(100, 100, 30, 30), [105, 140, 300, 50, 200]
    others = [
        keyed({0: own._replace(x=x), 20: own._replace(x=x)}, n) for n, x in enumerate(places, 2)
    ]
    track = keyed({10: own, 50: own})
    [plan] = with_others([plan_filling(track, gaps(track))], document_of(track, *others))
    assert plan.others == {10: tuple(own._replace(x=x) for x in (140, 50, 200))}


def test_an_object_that_was_shown_as_another_scores_lower(frames):
    """The other is a mirrored copy of the fish, far outside the first search window."""
    picture, box = frames[0].copy(), Box(*map(round, true_box(0)))
    twin = box._replace(x=700)
    rows = slice(box.y, box.bottom)
    picture[rows, twin.x : twin.right] = picture[rows, box.x : box.right][:, ::-1]
    scores = []
    for others in ((), (twin,)):
        tracker = create_tracker()
        tracker.learn([Example(picture, box, others)])
        scores.append(tracker.fork().update(np.roll(picture, box.x - twin.x, 1)).confidence)
        assert tracker.update(frames[1]).confidence > 0.9
    assert scores[1] < scores[0] - 0.2


def passing(motion):
    """The middle gap of an object that another walks over, and what lies around that gap."""
    track = keyed({frame: motion(frame) for frame in (0, 30, 60, 90)})
    other = keyed(
        {
            30: motion(45)._replace(x=motion(45).x + 60),
            60: motion(45)._replace(x=motion(45).x - 60),
        },
        2,
    )
    leg = list(gaps(track))[1]
    return leg, Crowd(document_of(track, other)).around(1, leg.frames)


def test_a_path_that_clings_to_a_passing_object_is_steadied():
    leg, around = passing(lane(1))
    truth = straight_line(leg)
    clinging = [
        box._replace(x=box.x + 1.2 * (at if at < 15 else at - 28)) for at, box in enumerate(truth)
    ]
    disputed = np.where(abs(np.arange(29) - 14) < 12, 0.7, 0.1)
    assert min(map(iou, clinging, truth)) < 0.4
    assert min(map(iou, steadied(leg, clinging, disputed, around), truth)) > 0.85
    assert steadied(leg, clinging, disputed, around._replace(others=around.others * 0)) == clinging


def test_erratic_motion_that_both_passes_saw_is_left_alone():
    def shaking(frame):
        return lane(1)(frame)._replace(y=80 + 25 * np.sin(frame * 0.8))

    leg, around = passing(shaking)
    for gap, setting in (
        (leg, around),
        (leg.turned(), around._replace(others=around.others[::-1])),
    ):
        path = [shaking(frame) for frame in gap.frames]
        assert min(map(iou, steadied(gap, path, np.full(29, 0.1), setting), path)) > 0.97
