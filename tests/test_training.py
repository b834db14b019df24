import shutil
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from boxtrail import BoxtrailError, create_tracker, open_video
from boxtrail.clips import Clip, find_clips
from boxtrail.demo import SIZE, true_box
from boxtrail.document import edits
from boxtrail.document.entry import Entry, Source
from boxtrail.document.locate import open_project, project_path
from boxtrail.geometry import Box, iou
from boxtrail.tracking.registry import Choice
from boxtrail.tracking.sampling import Sampler
from boxtrail.tracking.trained import read_about
from boxtrail.tracking.weights import find_weights
from boxtrail.training import bank, loop
from boxtrail.training.pasting import pasted_pair
from boxtrail.training.recipes import RECIPES
from boxtrail.training.trainer import Trainer
from boxtrail.training.views import View, Viewer
from boxtrail.video.base import no_progress
from boxtrail.video.writing import write_video
from boxtrail_resources import HEADS

QUICK = "--pairs", 24, "--steps", 40


@pytest.fixture(autouse=True)
def few_scenes(monkeypatch):
    monkeypatch.setattr(bank, "SCENES", 8)


@pytest.fixture(scope="module")
def clips(frames, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    for start in (0, 40, 80):
        (clip := folder / f"from-{start}").mkdir()
        write_video(clip / "video.mp4", frames[start : start + 12], SIZE)
        rows = np.add([true_box(start + n) for n in range(12)], (1, 1, 0, 0))
        np.savetxt(clip / "groundtruth.txt", rows, "%.2f", ",")
    return folder


@pytest.mark.parametrize("name", ["cdcnn", "branchout"])
def test_training_resumes_exactly_and_its_heads_track(
    boxtrail, clips, frames, tmp_path, monkeypatch, name
):
    status, said = boxtrail("train", name, clips, "-o", "whole.safetensors", *QUICK)
    losses = [float(line.split()[5].strip(",")) for line in said.splitlines() if "loss" in line]
    assert status == 0
    assert np.mean(losses[-3:]) < losses[0] / 2
    training = read_about(tmp_path / "whole.safetensors").training
    assert (len(training["clips"]), len(training["validation_clips"])) == (2, 1)

    def interrupted(checkpoint, **state):
        save(checkpoint, **state)
        if state["step"] == 6:
            raise KeyboardInterrupt

    save, command = loop.Checkpoint.save, ("train", name, clips, "-o", "parts.safetensors", *QUICK)
    monkeypatch.setattr(loop.Checkpoint, "save", interrupted)
    assert "same command to resume" in boxtrail(*command)[1]
    assert "from other clips or settings" in boxtrail(*command, "--seed", 1)[1]
    resumed = boxtrail(*command)[1]
    assert resumed.split("Resuming from step 6.\n")[1].split("Wrote")[0] in said
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "parts.safetensors",
        "whole.safetensors",
    ]
    torch.testing.assert_close(*map(load_file, tmp_path.iterdir()), atol=0, rtol=0)

    backbone, results = find_weights(None, no_progress).parent, []
    for weights in ([backbone, tmp_path / "parts.safetensors"], backbone):
        tracker = create_tracker(name, weights=weights)
        tracker.init(frames[20], true_box(20))
        results.append([tracker.update(frame) for frame in frames[21:28]][-1])
    assert iou(results[0].box, true_box(27)) > 0.65
    assert results[0] != results[1]


@pytest.mark.parametrize("name", ["cdcnn", "branchout"])
@pytest.mark.parametrize("preset", ["fast", "resnet", "paper"])
@pytest.mark.parametrize("device", ["cpu", "cuda", "mps"])
def test_training_runs_on_each_device(clips, tmp_path, name, preset, device):
    choice = Choice(name, preset, device)
    try:
        backbone = choice.backbone()
    except BoxtrailError as error:
        pytest.skip(str(error))
    recipe = replace(RECIPES[name, preset], steps=2, pairs=24, samples=(1, 2))
    with torch.device("meta"):  # A tensor that is made without naming its device then fails.
        trainer = Trainer(choice, backbone, recipe, find_clips([clips]), tmp_path / "checkpoint")
        trainer.prepare(no_progress)
        checks = list(trainer.run())
        trainer.save(tmp_path / "heads")
    assert [check.validation > 0 for check in checks] == [True, True]
    assert backbone.digest + "+" in choice.using([tmp_path / "heads"]).load().weights


def test_a_project_teaches_its_keyframes_and_on_request_its_machine_boxes(
    boxtrail, clips, tmp_path
):
    video = shutil.copy(clips / "from-0/video.mp4", tmp_path / "mine.mp4")
    fingerprint = open_video(video).fingerprint()
    with closing(open_project(project_path(video, fingerprint, 12), fingerprint)) as project:
        project.edit("Draw", edits.keyed({frame: true_box(frame) for frame in (0, 9)}))
        found = {n: Entry(true_box(n), Source.TRACKED, absent=n == 3) for n in (1, 2, 3)}
        project.edit("Track", edits.take_results(project.document.tracks[1], found, []))
    assert [*find_clips([tmp_path])[0].truth] == [0, 9]
    assert [*find_clips([tmp_path], machine_boxes=True)[0].truth] == [0, 1, 2, 9]
    status, said = boxtrail("train", "cdcnn", "mine.mp4.boxtrail", "-o", "mine.safetensors", *QUICK)
    assert (status, "Validation needs a second video" in said) == (0, True)
    assert "never replaced" in boxtrail("train", "cdcnn", ".", "-o", video, "--force")[1]
    shutil.copy(clips / "from-40/video.mp4", video)
    assert "different video" in boxtrail("train", "cdcnn", ".", "-o", "b.safetensors")[1]


@pytest.mark.parametrize("seed", range(5))
def test_no_video_is_on_both_sides_of_the_split(tmp_path, seed):
    clips = [Clip(str(n), tmp_path, tmp_path / f"{n % 7}.mp4", {}) for n in range(30)]
    training, validation = ({c.video for c in part} for part in bank.split(clips, 0.3, seed))
    assert (len(training), len(validation), training & validation) == (5, 2, set())


def test_a_views_box_is_on_its_object_in_both_frames(tmp_path):
    boxes = {n: Box(100.0 + 30 * n, 200, 60, 120) for n in range(6)}
    pictures = np.zeros((6, *SIZE[::-1], 3), np.uint8)
    for n, box in boxes.items():
        pictures[n, 200:320, int(box.x) : int(box.right)] = 255
    write_video(tmp_path / "a.mp4", pictures, SIZE)
    clip = Clip("a", tmp_path, tmp_path / "a.mp4", boxes)
    seen = Viewer(72, RECIPES["cdcnn", "fast"], 0).views([clip], 30)
    pairs = [views for number, views in seen if number == 0]
    assert {len(views) for views in pairs} == {2}
    for pixels, (cx, cy, w, h), _ in (view for views in pairs for view in views):
        grey = pixels.mean(2)[50:-50, 60:-60]
        ys, xs = np.nonzero(grey > (grey.min() + grey.max()) / 2)
        assert (xs.mean() - 47.5, ys.mean() - 57.5) == pytest.approx((cx, cy), abs=2.5)
        assert len(xs) == pytest.approx(w * h, rel=0.1)


@pytest.mark.parametrize("seed", range(8))
def test_a_pasted_objects_box_encloses_it(seed, monkeypatch):
    monkeypatch.setattr("boxtrail.training.pasting.recolouring", lambda _: lambda pixels: pixels)
    texture, ground = np.full((216, 216, 3), 255, np.uint8), np.zeros((400, 600, 3), np.uint8)
    for pixels, box in pasted_pair(texture, ground, 72, np.random.default_rng(seed)):
        ys, xs = np.nonzero(pixels[..., 0] > 130)
        around = Box.from_corners(xs.min() - 108, ys.min() - 108, xs.max() - 107, ys.max() - 107)
        assert iou(around, Box.from_centre(*box)) > 0.9


def test_offline_positives_are_one_or_two_pixels_off():
    box, random = torch.tensor([0.0, 0, 72, 72]), Sampler(torch.device("cpu"), 0, Choice().settings)
    boxes = bank._nudged(box, View(None, (), (0.5, 0.5)), 99, random)
    assert set((boxes[:, :2] / 0.5).flatten().tolist()) == {-2, -1, 1, 2}
    assert (boxes[:, 2:] == 72).all()


@pytest.mark.usefixtures("weights")
def test_weights_for_something_else_are_refused(tmp_path):
    heads, backbone = HEADS / "cdcnn-fast-none.safetensors", find_weights(None, no_progress)
    save_file(load_file(backbone) | {"extra": torch.ones(1)}, tmp_path / "model.safetensors")
    with safe_open(heads, "pt") as opened:
        about, tensors = opened.metadata(), load_file(heads)
    newer = {"boxtrail": about["boxtrail"].replace('"version": 1', '"version": 9')}
    save_file(tensors, tmp_path / "newer", newer)
    save_file(tensors | {"fc1.bias": tensors["fc1.bias"] / 0}, tmp_path / "damaged", about)
    for options, message in (
        ({"name": "branchout", "weights": heads}, "for the tracker 'cdcnn', not 'branchout'"),
        ({"preset": "paper", "weights": heads}, "for the preset 'fast', not 'paper'"),
        ({"ablation": "same-frame", "weights": heads}, "for the ablation 'none', not 'same-frame'"),
        ({"weights": [heads, tmp_path]}, "trained on other MobileNetV2 weights"),
        ({"weights": [backbone, tmp_path]}, "weights of one kind"),
        ({"weights": tmp_path / "newer"}, "newer Boxtrail"),
        ({"weights": tmp_path / "damaged"}, "is damaged"),
    ):
        with pytest.raises(BoxtrailError, match=message):
            create_tracker(**{"name": "cdcnn"} | options)
