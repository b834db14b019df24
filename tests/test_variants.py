"""BranchOut's variants, the paper presets, and the VGG-M backbone."""

import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from scipy.io import savemat
from torch import nn

from boxtrail import BoxtrailError, create_tracker
from boxtrail.clips import find_clips
from boxtrail.demo import true_box
from boxtrail.geometry import iou
from boxtrail.tracking.branchout import select
from boxtrail.tracking.insight import disagreement
from boxtrail.tracking.loading import load_backbone
from boxtrail.tracking.registry import Choice
from boxtrail.tracking.search import Found, Scored, combined
from boxtrail.tracking.settings import BranchOutSettings, Update

SCORES = [3.0, -1.0, 0.5, 2.0]


@pytest.mark.parametrize(
    ("update", "chance", "expected"),
    [
        (Update.STOCHASTIC, 0.5, [0.5] * 4),
        (Update.STOCHASTIC, 0.2, [0.2] * 4),
        (Update.NAIVE, 0.2, [1] * 4),
        (Update.GREEDY, 0.5, [0.875, 0.125, 0.375, 0.625]),
        (Update.GREEDY, 0.8, [0.95, 0.65, 0.75, 0.85]),
    ],
)
def test_selection_frequencies(update, chance, expected):
    settings, dice = BranchOutSettings(update=update, selection=chance), random.Random(0)
    draws = np.array([select(SCORES, settings, dice) for _ in range(5000)], float)
    assert draws.mean(0) == pytest.approx(expected, abs=0.025)
    assert abs(np.triu(np.cov(draws.T), 1)).max() < 0.012  # The branches are drawn independently.


@pytest.mark.parametrize("branches", [(10, 0), (0, 10), (1, 0), (2, 3)])
def test_any_mix_of_branches_tracks(frames, branches):
    tracker = create_tracker(branches=branches, update="Naive")
    tracker.init(frames[0], true_box(0))
    results = [tracker.update(frame) for frame in frames[1:21]]
    assert {r.updated for r in results if any(r.updated)} == {(True,) * sum(branches)}
    assert iou(results[-1].box, true_box(20)) > 0.7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"branches": (0, 0)}, "1 to 32"),
        ({"branches": (40, -9)}, "1 to 32"),
        ({"selection": 0}, "above 0"),
        ({"selection": float("nan")}, "above 0"),
        ({"update": "eager"}, "no update 'eager'"),
        ({"ablation": "softmax-only"}, "Only CD-CNN"),
        ({"name": "cdcnn", "update": "naive"}, "Only BranchOut"),
        ({"name": "cdcnn", "preset": "paper", "ablation": "same-frame"}, "No heads ship"),
    ],
)
def test_a_variant_that_cannot_be_is_refused(options, message):
    with pytest.raises(BoxtrailError, match=message):
        create_tracker(**options)


def test_summed_softmax_keeps_its_order_where_it_would_saturate():
    logits = torch.tensor([[40.0, 41.0], [40.0, 45.0], [90.0, -1.0], [0.3, -2.0]])
    merits = combined(logits, BranchOutSettings(summed_softmax=True))
    torch.testing.assert_close(merits.sigmoid(), logits.sigmoid().mean(1))
    assert merits.argsort(descending=True).tolist() == [1, 0, 2, 3]


def test_disagreement_is_on_the_order_of_the_top_candidates_alone():
    top = torch.arange(32.0) + 100
    swapped = top[[1, 0, *range(2, 32)]]
    easy = torch.randn(200, 4, generator=torch.Generator().manual_seed(0))
    logits = torch.cat([torch.stack([top, 2 * top, top.flip(0), swapped], 1), easy])
    scored = Scored(None, None, logits)
    matrix = disagreement(Found(None, None, scored, scored, None), BranchOutSettings())
    assert matrix[0].tolist() == pytest.approx([0, 0, 1, 1 / 496])
    assert (matrix == matrix.T).all()


@pytest.mark.usefixtures("weights")
@pytest.mark.parametrize(("name", "count"), [("branchout", 4), ("cdcnn", 2)])
def test_each_paper_preset_tracks_the_start_of_a_real_clip(shared, name, count):
    [clip] = find_clips([shared / "data/otb/Deer"])
    tracker = create_tracker(name, preset="paper")
    with clip.open() as video:
        tracker.init(video[0], clip.truth[0])
        last = [tracker.update(video[frame]) for frame in range(1, count + 1)][-1]
    assert iou(last.box, clip.truth[count]) > max(0.6, iou(clip.truth[0], clip.truth[count]))


@pytest.fixture(scope="module")
def vggm():
    """Its layers as MDNet has them, with random weights."""
    torch.manual_seed(0)
    norm, pool = nn.LocalResponseNorm(5, alpha=5e-4, beta=0.75, k=2), nn.MaxPool2d(3, 2)
    network = nn.Sequential()
    network.add_module("conv1", nn.Sequential(nn.Conv2d(3, 96, 7, 2), nn.ReLU(), norm, pool))
    network.add_module("conv2", nn.Sequential(nn.Conv2d(96, 256, 5, 2), nn.ReLU(), norm, pool))
    network.add_module("conv3", nn.Sequential(nn.Conv2d(256, 512, 3), nn.ReLU()))
    return network.requires_grad_(False)


def save_vggm(network, file):
    if file.suffix == ".pth":
        torch.save({"shared_layers": network.state_dict()}, file)
    elif file.suffix == ".safetensors":
        save_file({k.replace(".0.", "."): v for k, v in network.state_dict().items()}, file)
    else:
        layers = []
        for name, (conv, *_) in network.named_children():
            weights = np.empty(2, object)
            weights[:] = conv.weight.permute(2, 3, 1, 0).numpy(), conv.bias[:, None].numpy()
            layers += [{"name": name, "weights": weights}, {"name": "relu"}]
        savemat(file, {"layers": np.array(layers, object)})
    return file


@pytest.mark.parametrize("name", ["imagenet-vgg-m.mat", "mdnet.pth", "vggm.safetensors"])
def test_vggm_loads_from_each_kind_of_file(vggm, tmp_path, name):
    backbone = load_backbone(save_vggm(vggm, tmp_path / name), torch.device("cpu"), torch.float32)
    crops = torch.rand(2, 107, 107, 3) * 255
    [maps] = backbone(crops)
    assert maps.shape == (2, 512, 3, 3)
    torch.testing.assert_close(maps, vggm(crops.permute(0, 3, 1, 2) - 128), atol=1e-4, rtol=1e-4)


def test_vggm_serves_the_paper_preset_alone(vggm, tmp_path, frames):
    file = save_vggm(vggm, tmp_path / "vggm.pth")
    with pytest.raises(BoxtrailError, match="VGG-M, which needs the paper preset"):
        create_tracker(weights=file)
    with pytest.raises(BoxtrailError, match="trained on ResNet-18 weights, not on this VGG-M"):
        create_tracker("cdcnn", preset="paper", weights=file)
    choice = Choice(preset="paper", weights=file)
    quick = replace(choice.settings, keyframe_samples=(100, 300), near_misses=100, mined_from=128)
    tracker = replace(choice, recorded=quick).load()
    tracker.init(frames[0], true_box(0))
    assert iou(tracker.update(frames[1]).box, true_box(1)) > 0.5


@pytest.mark.parametrize("name", ["a.mat", "a.pth", "a.safetensors"])
@pytest.mark.parametrize("content", [b"", b"not weights" * 99])
def test_a_file_that_holds_no_weights_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BoxtrailError, match="does not hold MobileNetV2, ResNet-18, VGG-M or heads"):
        create_tracker(weights=tmp_path / name)
