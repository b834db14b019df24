"""A GPU that fails, played by a backbone on the CPU that breaks after so many windows."""

import itertools

import numpy as np
import pytest
import torch

import boxtrail
from boxtrail.demo import true_box
from boxtrail.geometry import iou
from boxtrail.tracking.registry import Choice


@pytest.fixture
def break_after(monkeypatch, weights):
    class Failing:
        def __init__(self, backbone, windows):
            self._backbone, self._windows, self._calls = backbone, windows, itertools.count(1)

        def __getattr__(self, name):
            return getattr(self._backbone, name)

        def __deepcopy__(self, memo):
            return self

        def __call__(self, pictures):
            if next(self._calls) > self._windows:
                raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB.")
            return self._backbone(pictures)

    def arrange(windows):
        sound = Choice(device="cpu").backbone()

        def backbone(choice, *_):
            if choice.device != "cpu" and windows < 0:
                raise RuntimeError("CUDA error: unknown error\nCompile with ...")
            return sound if choice.device == "cpu" else Failing(sound, windows)

        monkeypatch.setattr(Choice, "backbone", backbone)
        monkeypatch.setattr(Choice, "is_on_cpu", lambda choice: choice.device == "cpu")

    return arrange


@pytest.mark.parametrize("windows", [-1, 0, 9], ids=["loading", "learning", "tracking"])
def test_tracking_goes_on_with_one_notice(frames, break_after, caplog, windows):
    break_after(windows)
    tracker = boxtrail.create_tracker()
    tracker.init(frames[0], true_box(0))
    assert min(iou(tracker.update(frames[n]).box, true_box(n)) for n in range(1, 14)) > 0.7
    assert caplog.messages == [tracker.notice]
    assert tracker.notice.startswith("The GPU failed (CUDA ")


@pytest.mark.parametrize("windows", [6, 25, 36])
def test_filling_goes_on(demo_original, break_after, caplog, windows):
    break_after(windows)
    with boxtrail.open_video(demo_original) as video:
        filled = boxtrail.fill_gaps(video, {frame: true_box(frame) for frame in (0, 20, 40)})
    assert np.mean([iou(filled[frame].box, true_box(frame)) for frame in range(41)]) > 0.8
    assert len(caplog.messages) == 1


def test_the_window_says_so(launch, demo, break_after):
    break_after(12)
    user = launch(demo).wait_for_video()
    user.draw(true_box(0))
    user.press("T")
    user.wait(lambda: user.session.playhead.frame > 20)
    assert "The GPU failed (CUDA out of memory)" in user.notice
