"""Frames that are crossed by matching pixels, and the draft preset that crosses more of them."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxtrail import BoxtrailError, create_tracker
from boxtrail.demo import true_box
from boxtrail.geometry import Box, iou
from boxtrail.tracking.bearing import Bearing
from boxtrail.tracking.glide import Glide
from boxtrail.tracking.interface import Result
from boxtrail.tracking.settings import GlideSettings, Settings

NOISE = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)
SCENE = cv2.resize(NOISE, (400, 300), interpolation=cv2.INTER_CUBIC)
BOX = Box(150, 110, 80, 50)


def moved(dx, dy):
    return cv2.warpAffine(SCENE, np.array([[1.0, 0, dx], [0, 1, dy]]), (400, 300))


def gliding(box=BOX, scene=SCENE):
    result = Result(box, 0.9, (0.8, 1.0), (True, False))
    return Glide(scene, box, result, GlideSettings(frames=2)), Bearing(box, Settings())


def run(tracker, frames):
    """The results, and whether each frame was crossed without the networks."""
    tracker.init(frames[0], true_box(0))
    return zip(
        *((tracker.update(frame), tracker.view is None) for frame in frames[1:]), strict=True
    )


@given(st.floats(40, 110), st.floats(40, 110), st.floats(-0.3, 0.3), st.floats(-0.3, 0.3))
def test_a_glide_finds_a_shift_to_a_fraction_of_its_pixels(w, h, across, down):
    glide, bearing = gliding(box := Box(150, 100, w, h))
    result = glide.over(moved(across * w, down * h), bearing)
    assert result.box == pytest.approx((150 + across * w, 100 + down * h, w, h), abs=max(w, h) / 90)
    assert (bearing.box, result.updated) == (result.box, (False, False))
    assert box.w == result.box.w


def test_a_glide_ends_after_its_frames():
    glide, bearing = gliding()
    assert [bool(glide.over(moved(dx, 0), bearing)) for dx in (3, 6, 9)] == [True, True, False]


def test_the_networks_get_a_frame_on_which_the_object_is_covered_far_off_or_featureless():
    covered, flat = SCENE.copy(), np.full_like(SCENE, 90)
    covered[:, :175] = SCENE[::-1, :175]
    for before, after in ((SCENE, covered), (SCENE, moved(45, 0)), (SCENE, flat), (flat, flat)):
        glide, bearing = gliding(scene=before)
        assert (glide.over(after, bearing), bearing.box) == (None, BOX)


def test_the_draft_preset_crosses_more_frames_and_still_follows(frames):
    shares = []
    for preset in ("resnet", "fast", "draft"):
        results, crossed = run(create_tracker(preset=preset, device="cpu"), frames[:40])
        assert min(iou(r.box, true_box(n)) for n, r in enumerate(results, 1)) > 0.6
        shares.append(np.mean(crossed))
    assert 0 == shares[0] < shares[1] <= 2 / 3 < shares[2]
    with pytest.raises(BoxtrailError, match="CD-CNN has no preset 'draft'"):
        create_tracker("cdcnn", preset="draft")


def test_inspecting_may_begin_in_a_glide_and_changes_no_box(frames):
    tracker = create_tracker(preset="draft", device="cpu")
    plain, crossed = run(tracker, frames[:12])
    first = crossed.index(True) + 1
    run(tracker, frames[:first])
    tracker.inspecting = True
    results = [tracker.update(frame) for frame in frames[first:12]]
    assert all(result.insight for result in results)
    assert tuple(replace(result, insight=None) for result in results) == plain[first - 1 :]
