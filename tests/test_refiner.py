"""The box refiner, its training, and what was stored before there was one."""

import json
import shutil
from dataclasses import asdict, replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from boxtrail import create_tracker
from boxtrail.assist.replay import recorded_choice
from boxtrail.clips import Clip
from boxtrail.demo import true_box
from boxtrail.document.run import Run
from boxtrail.errors import WeightsError
from boxtrail.geometry import Box, iou
from boxtrail.tracking.refiner import Refiner
from boxtrail.tracking.registry import Choice
from boxtrail.tracking.sampling import Sampler, overlap, shifted
from boxtrail.tracking.weights import MOBILENET, RESNET, SOURCES, find_weights
from boxtrail.tracking.windows import Window
from boxtrail.training.figures import Figure, turning
from boxtrail.training.loop import Checkpoint, Loop
from boxtrail.training.recipes import REFINER
from boxtrail.training.refining import Refining
from boxtrail.training.spoiling import Shot, spoiling
from boxtrail.video.base import no_progress
from boxtrail_resources import HEADS, refiner_file

REFINER_WEIGHTS = refiner_file(Choice().settings.fit.version)


@pytest.fixture
def backbone(weights):
    return Choice(device="cpu").backbone()


@pytest.mark.parametrize("shape", [(1, 144, 144), (3, 107, 107), (2, 48, 80)])
def test_the_traced_backbone_holds_for_any_size(backbone, shape):
    pictures = torch.randint(256, (*shape, 3), generator=torch.Generator().manual_seed(0))
    for given in (pictures.to(torch.uint8), pictures.float()):
        assert all(map(torch.equal, backbone(given), backbone.maps_of(given)))


def test_it_mends_rough_boxes(frames, backbone):
    refiner, random = Refiner.load(REFINER_WEIGHTS, backbone), Sampler("cpu", 0, Choice().settings)

    def look(frame, offsets):
        window = Window.around(true_box(frame), 72, 224)
        truth = torch.tensor(window.to_window(true_box(frame)), dtype=torch.float32).expand(20, 4)
        maps = refiner.embedded(backbone(torch.from_numpy(window.cut(frames[frame]))[None]))
        boxes = shifted(truth, offsets)
        cells = refiner.sampled([level.expand(20, -1, -1, -1) for level in maps], boxes, 224)
        return refiner.patch(cells, boxes), truth

    templates = [refiner.template(*look(frame, torch.zeros(4))) for frame in (0, 39)]
    patch, truth = look(40, random.offsets(20, 0.12, 0.1, 0.06))
    fitted = refiner(patch, templates, torch.tensor([[0, 1]]))[0][:, 0]
    assert overlap(patch.boxes, truth).mean() < 0.75 < 0.85 < overlap(fitted, truth).mean()


def test_a_box_follows_a_change_of_shape(frames):
    tracker, box = create_tracker(), true_box(0)
    first, *taller = (
        Window(*box.centre, 1, by, 320).cut(frames[0]) for by in np.linspace(1, 1.6, 30)
    )
    tracker.init(first, Box.from_centre(160, 160, box.w, box.h))
    *_, last = map(tracker.update, taller)
    assert iou(last.box, Box.from_centre(160, 160, box.w, 1.6 * box.h)) > 0.75


@pytest.mark.parametrize("seed", range(8))
def test_a_made_up_object_fills_its_box(seed):
    dice, white = np.random.default_rng(seed), np.full((192, 192, 3), 255, np.uint8)
    figure = Figure.random([white, white, white], dice)
    figure = figure._replace(parts=figure.parts[: figure.boxed])
    figure = figure.posed(
        turning(dice.uniform(0, 7)) * (1, 0.7), dice.normal(size=len(figure.parts))
    )
    window = Window.around(figure.box, 72, 192)
    rows, columns = np.nonzero(figure.pasted(white * 0, window)[..., 0] > 127)
    drawn = Box.from_corners(columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
    assert iou(drawn, Box.from_centre(96, 96, *window.to_window(figure.box)[2:])) > 0.9


@pytest.mark.parametrize("seed", range(20))
def test_a_spoiled_shot_keeps_its_box_on_the_object(seed, monkeypatch):
    for name in ("OCCLUDED", "PASSED", "ACCOMPANIED"):
        monkeypatch.setattr(f"boxtrail.training.spoiling.{name}", 0)
    pixels = np.full((192, 192, 3), 60, np.uint8)
    pixels[40:80, 90:170] = 160
    shot = spoiling(None, np.random.default_rng(seed))(Shot(pixels, (34, -36, 80, 40), (8, 4)), 0)
    grey = shot.pixels.mean(2)
    rows, columns = np.nonzero(grey > (grey.min() + grey.max()) / 2)
    assert (columns.mean() - 95.5, rows.mean() - 95.5) == pytest.approx(shot.box[:2], abs=1)
    assert (np.ptp(columns) > np.ptp(rows)) == (shot.box[2] > shot.box[3]) == (shot.guess == (8, 4))


def test_training_lowers_the_loss_and_keeps_weights_for_the_backbone(demo, backbone, tmp_path):
    recipe = replace(REFINER, steps=60, pairs=6, batch=6)
    sampler = Sampler(backbone.device, 0, Choice().settings)
    objective = Refining(backbone, recipe, sampler)
    objective.prepare(
        [Clip("demo", demo, demo, {f: true_box(f) for f in range(12)})], 0, no_progress
    )
    loop = Loop(objective, recipe, Checkpoint(tmp_path / "checkpoint", ""))
    losses = [check.loss for check in loop.run(None, sampler, 0) if check]
    assert np.mean(losses[-6:]) < np.mean(losses[:6])
    shapes = [
        {n: w.shape for n, w in ws.items()} for ws in (objective.kept(), load_file(REFINER_WEIGHTS))
    ]
    assert shapes[0] == shapes[1]


@pytest.mark.usefixtures("weights")
def test_it_is_refused_for_other_weights(tmp_path):
    other = load_file(find_weights(None, no_progress)) | {"extra": torch.ones(1)}
    save_file(other, tmp_path / "model.safetensors")
    with pytest.raises(WeightsError, match="refiner was not trained on these MobileNetV2"):
        create_tracker(weights=tmp_path)


@pytest.mark.usefixtures("weights")
@pytest.mark.parametrize("name", ["branchout", "cdcnn"])
def test_a_folder_with_resnet_alone_gives_the_resnet_preset(tmp_path, monkeypatch, name):
    fast, resnet = (create_tracker(name, preset=preset).weights for preset in ("fast", "resnet"))
    shutil.copy(find_weights(None, no_progress, RESNET), tmp_path / "model.safetensors")
    mobilenet = find_weights(None, no_progress)
    monkeypatch.setenv("BOXTRAIL_WEIGHTS", str(tmp_path))
    assert create_tracker(name).weights == resnet != fast
    shutil.copy(mobilenet, tmp_path / SOURCES[MOBILENET].file)
    assert create_tracker(name).weights == fast
    assert create_tracker(name, preset="resnet").weights == resnet


def test_heads_and_runs_from_0_3_use_the_resnet_preset():
    resnet = Choice("cdcnn", "resnet").settings
    assert (
        Choice("cdcnn").using([HEADS / "cdcnn-resnet-none.safetensors"]).checked().settings
        == resnet
    )
    stored = {
        name: value for name, value in asdict(resnet).items() if name not in ("backbone", "fit")
    }
    run = Run(1, "cdcnn", json.dumps(stored | {"preset": "fast"}), 0, "", (), ())
    choice = recorded_choice(run, Choice())
    assert (choice.tuning, choice.settings) == ("resnet", resnet)


@pytest.mark.usefixtures("weights")
def test_a_run_from_0_4_keeps_its_refiner_and_gains_no_later_setting():
    stored = asdict(Choice().settings) | {"preset": "fast"}
    del stored["rivals"], stored["alarm_score"], stored["fit"]["older"], stored["fit"]["version"]
    choice = recorded_choice(Run(1, "branchout", json.dumps(stored), 0, "", (), ()), Choice())
    assert (choice.settings.rivals, choice.settings.fit.older) == (False, 0)
    assert choice.load().weights.split("+")[-1].startswith("87566818327d")
