import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import boxtrail
from boxtrail.assist.doubt import LOST, doubt_from
from boxtrail.assist.line import interpolate
from boxtrail.assist.passes import KEPT_VIEWS, Pass
from boxtrail.assist.plan import Leg, ends, gaps, plan_filling
from boxtrail.assist.repairs import plan_repairs
from boxtrail.assist.replay import Replayer, Trial, record
from boxtrail.assist.review import DOUBTFUL, stretches, suggestion
from boxtrail.assist.runner import Runner
from boxtrail.assist.smoothing import smoothed, straightened
from boxtrail.assist.together import run_together
from boxtrail.demo import true_box
from boxtrail.document import edits
from boxtrail.document.entries import Entries
from boxtrail.document.entry import Entry, Source
from boxtrail.document.track import Track
from boxtrail.geometry import Box, blend, iou
from boxtrail.tracking.registry import TRACKERS, Choice
from jobs import LENGTH, Job, failing
from scripted import NumberedVideo, Scripted, truth
from strategies import boxes


def curve(frame):
    """It meets the straight `truth` on every 40th frame."""
    return truth(frame)._replace(y=60 + 50 * math.sin(frame * math.pi / 40))


def stray(frame):
    return truth(frame)._replace(x=300.0, y=200.0)


def on_curve(lost=(), astray=(), score=0.99):
    return lambda f: (
        (stray(f), 0.01) if f in lost else (stray(f), score) if f in astray else (curve(f), 0.99)
    )


def worst(job, frames):
    return min(iou(job.track.entries[frame].box, curve(frame)) for frame in frames)


class Pictures(NumberedVideo):
    def __init__(self, pictures):
        super().__init__(len(pictures))
        self.size = boxtrail.geometry.Size(*pictures[0].shape[1::-1])
        self._read = pictures.__getitem__


@given(st.sets(st.integers(0, LENGTH - 1), min_size=2, max_size=8), st.integers(0, LENGTH - 1))
def test_a_fill_covers_the_gaps_and_nothing_else(keyframes, gone):
    job = Job(*keyframes)
    if gone not in keyframes:
        job.track = edits.mark_outside(job.track, gone, LENGTH)
    marks = dict(job.track.entries)
    if list(gaps(job.track)):
        job.fill()
    between = range(min(keyframes), max(keyframes) + 1)
    assert list(job.track.labels()) == [f for f in between if not job.track.is_outside(f)]
    assert {frame: job.track.entries[frame] for frame in marks} == marks
    assert all(0 < e.doubt < 1 for e in job.track.entries.values() if not e.is_mark)
    assert job.wrong() == []


def test_it_learns_every_keyframe_and_sees_each_frame_once():
    job, tracker = Job(0, 40, 41, 80), Scripted(on_curve())
    job.fill(tracker)
    assert sorted(frame for frame, _ in tracker.taught) == [0, 40, 41, 80]
    assert tracker.ends == [(0, 40), (41, 80)]
    assert sorted(tracker.looks) == [*range(1, 40), *range(42, 80)]
    assert worst(job, range(40)) > 0.9


@pytest.mark.parametrize(
    ("forward", "backward"),
    [
        (on_curve(astray=range(8, 40)), on_curve()),
        (on_curve(), on_curve(astray=range(33))),
        (on_curve(astray=range(25, 40)), on_curve(astray=range(15))),
        (on_curve(lost=range(5, 40)), on_curve()),
    ],
)
def test_a_pass_that_strays_is_overruled_however_sure_it_is(forward, backward):
    job = Job(0, 40)
    job.fill(Scripted(forward, backward))
    assert worst(job, range(40)) > 0.85


def test_frames_where_the_passes_differ_are_the_more_doubtful():
    job = Job(0, 40, 80)
    job.fill(Scripted(on_curve(astray=range(15, 40)), on_curve()))
    assert job.track.entries[25].doubt > 3 * job.track.entries[65].doubt


def test_where_both_passes_are_blind_it_interpolates_and_says_so():
    job = Job(0, 40)
    job.fill(Scripted(on_curve(lost=range(5, 15))))
    entries = job.track.entries
    assert [f for f in range(40) if entries[f].source is Source.INTERPOLATED] == [*range(5, 15)]
    assert iou(entries[10].box, blend(curve(4), curve(15), 6 / 11)) > 0.9
    assert entries[10].doubt > DOUBTFUL


def test_a_change_of_speed_before_an_occlusion_is_not_straightened():
    job = Job(0, 90)
    job.fill(Scripted(lambda f: (truth(min(3 * f, 90)), 0.01 if 40 <= f < 60 else 0.99)))
    assert iou(job.track.entries[25].box, truth(75)) > 0.8


@given(boxes, boxes, st.integers(1, 60), st.integers(0, 99))
def test_noise_around_a_straight_line_gives_the_line(near, far, count, seed):
    line = [blend(near, far, at / (count + 1)) for at in range(1, count + 1)]
    shifts = np.random.default_rng(seed).uniform(-0.02, 0.02, (count, 2))
    seen = [
        b._replace(x=b.x + x * b.w, y=b.y + y * b.h) for b, (x, y) in zip(line, shifts, strict=True)
    ]
    leg = Leg(0, near, range(1, count + 1), far)
    assert straightened(leg, smoothed(leg, seen), [0.0] * count) == line


@given(boxes, boxes, st.lists(st.none() | boxes, min_size=1, max_size=20))
def test_any_sightings_give_sound_boxes(near, far, seen):
    path = smoothed(Leg(0, near, range(1, len(seen) + 1), far), seen)
    assert len(path) == len(seen)
    assert all(box.is_sound for box in path)


def test_a_new_keyframe_refills_only_the_gaps_beside_it_and_spares_checked_boxes():
    job, tracker = Job(0, 30, 60, 90), Scripted()
    job.fill()
    job.track = edits.check(job.track, range(50, 55))
    before = dict(job.track.entries)
    job.draw(40)
    job.run(plan_repairs(job.track), tracker)
    changed = [frame for frame, entry in job.track.entries.items() if entry != before[frame]]
    assert (sorted(changed), job.track.stale) == ([*range(31, 50)], ())
    assert sorted(tracker.ends) == [(40, 30), (40, 50)]


def test_a_gap_that_ends_outside_is_tracked_through_a_loss():
    job = Job(0, 80)
    job.track = edits.mark_outside(job.track, 50, LENGTH)
    job.fill(failing(range(20, 30), 0.01))
    assert (list(job.track.labels()), job.wrong()) == ([*range(50), 80], [])


def test_extending_goes_both_ways_though_one_side_pauses():
    job = Job(40, 60)
    legs = [*gaps(job.track), *ends(job.track, LENGTH)]
    job.run(plan_filling(job.track, legs), failing(range(20), 0.01))
    assert job.unlabelled() == [*range(20)]


def test_a_long_gap_keeps_few_views():
    one = Pass(Scripted(), Leg(0, truth(0), range(1, 249), truth(249)), 1)
    assert len(list(one.own_half(NumberedVideo(250)))) == 124
    assert len(one._views) == KEPT_VIEWS


def test_linear_interpolation_doubts_the_middle_most():
    job = Job(0, 40)
    job.track = interpolate(job.track, gaps(job.track))
    assert (job.wrong(), job.unlabelled()) == ([], [*range(41, LENGTH)])
    assert max(range(1, 40), key=lambda frame: job.track.entries[frame].doubt) == 20


@pytest.mark.parametrize("name", TRACKERS)
def test_doubt_rises_as_the_score_and_the_likeness_fall(name):
    clear = {"score": 6.0, "branch_spread": 0.0, "likeness": 0.0, "resemblance": 0.8}
    assert doubt_from(name, clear) < 0.1
    assert doubt_from(name, clear | {"likeness": -0.5}) > doubt_from(name, clear)
    assert doubt_from(name, clear | {"score": -3.0, "resemblance": 0.1}) > LOST


def doubting(doubts):
    entries = {f: Entry(truth(f), Source.TRACKED, doubt=doubt) for f, doubt in enumerate(doubts)}
    return Track(1, "", Entries.of(entries))


def test_stretches_are_ranked_by_their_total_doubt():
    track = doubting([0.9, 0, 0, 0, 0, 0.4, 0.4, 0, 0.4, 0.4, 0.4, 0, 0, 0, 0, 0.2])
    ranked = [(s.frames, s.frame, s.peak) for s in stretches(track)]
    assert ranked == [(range(5, 11), 8, 0.4), (range(1), 0, 0.9), (range(15, 16), 15, 0.2)]


def test_with_nothing_doubtful_the_suggestion_splits_the_worst_gap():
    track = doubting([0.001] * 30)
    track = edits.confirm(track, 8)
    assert (stretches(track), suggestion(track).frame) == ([], 19)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=40), st.sets(st.integers(0, 39)))
def test_stretches_hold_each_unchecked_doubtful_frame_once(values, checked):
    track = doubting(values)
    for frame in checked:
        track = edits.check(track, range(frame, frame + 1))
    listed = [frame for stretch in stretches(track) for frame in stretch.frames]
    assert len(listed) == len(set(listed) - checked)
    assert {f for f, doubt in enumerate(values) if doubt >= DOUBTFUL} - checked <= set(listed)
    assert all(stretch.frame in stretch.frames for stretch in stretches(track))


@pytest.mark.parametrize("name", TRACKERS)
def test_each_tracker_follows_a_curve_that_a_line_misses(frames, name):
    keyframes = {frame: true_box(frame) for frame in (5, 105)}
    filled = boxtrail.fill_gaps(Pictures(frames), keyframes, boxtrail.create_tracker(name))
    assert list(filled) == [*range(5, 106)]
    assert all(filled[frame] == Entry(box) for frame, box in keyframes.items())
    assert np.mean([iou(entry.box, true_box(frame)) for frame, entry in filled.items()]) > 0.85
    assert iou(blend(*keyframes.values(), 0.5), true_box(55)) < 0.1


@pytest.mark.parametrize("name", TRACKERS)
def test_straight_motion_behind_a_wall_gives_the_straight_line(frames, name):
    first = true_box(0)
    pictures = [np.roll(frames[0], 8 * frame, 1) for frame in range(51)]
    for picture in pictures:
        picture[:, 230:420] = 120
    line = {frame: first._replace(x=first.x + 8 * frame) for frame in range(51)}
    keyframes = {frame: line[frame] for frame in (0, 50)}
    filled = boxtrail.fill_gaps(Pictures(pictures), keyframes, boxtrail.create_tracker(name))
    assert all(filled[frame].box == pytest.approx(box) for frame, box in line.items())
    assert {filled[frame].source for frame in range(23, 31)} == {Source.INTERPOLATED}
    assert filled[5].source is filled[48].source is Source.TRACKED


@pytest.mark.parametrize("frame", [4, 15])
def test_a_filled_gap_replays_exactly(frames, frame):
    video, choice = Pictures(frames), Choice()
    track = edits.keyed({f: true_box(f) for f in (0, 20, 30)})
    others = {0: (Box(600, 300, 90, 50),), 20: (Box(500, 100, 90, 50),)}
    plan, tracker = replace(plan_filling(track, gaps(track)), others=others), choice.load()
    reports = run_together(Runner(video), {1: plan}, tracker)
    live = {step.frame: step.result for _, step, _ in reports if step.result}
    trial = Trial.replaying(*record({1: plan}, choice, tracker), frame, choice)
    again = dict(Replayer(video).up_to(trial, frame, lambda _: None))
    assert again[frame].insight
    assert all(replace(result, insight=None) == live[f] for f, result in again.items())


@pytest.mark.parametrize(
    ("keyframes", "cause"),
    [
        ({}, "no box"),
        ({3: truth(3)}, "only one keyframe"),
        ({3: truth(3), LENGTH: truth(3)}, f"no frame {LENGTH}"),
        ({3: truth(3), 9: Box(1, 1, 0, 5)}, "is empty"),
    ],
)
def test_the_api_refuses_keyframes_that_make_no_gap(keyframes, cause):
    with pytest.raises(boxtrail.BoxtrailError, match=cause):
        boxtrail.fill_gaps(NumberedVideo(), keyframes, Scripted())
