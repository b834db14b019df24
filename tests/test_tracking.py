import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import save_file

import boxtrail
from boxtrail.assist.crew import Crew
from boxtrail.demo import true_box
from boxtrail.errors import BoxtrailError, WeightsError
from boxtrail.geometry import Box, iou
from boxtrail.tracking import device
from boxtrail.tracking.ensemble import Ensemble, Weights, forward, gradients
from boxtrail.tracking.loading import load_backbone
from boxtrail.tracking.memory import Memory, Samples
from boxtrail.tracking.registry import Choice
from boxtrail.tracking.regression import BoxRegressor
from boxtrail.tracking.sampling import Sampler, offsets_to, overlap, shifted
from boxtrail.tracking.settings import BranchOutSettings, EnsembleSettings
from boxtrail.tracking.weights import find_weights
from boxtrail.tracking.windows import Window
from boxtrail.video.base import no_progress
from strategies import boxes

CPU = torch.device("cpu")


def sampler():
    return Sampler(CPU, 0, BranchOutSettings())


def samples(frame, count):
    rows = torch.full((count, 5), float(frame))
    return Samples(rows[:, :1], rows[:, 1:], [f"window {frame}"] * count)


def run(tracker, frames, box=None):
    tracker.init(frames[0], box or true_box(0))
    return [tracker.update(frame) for frame in frames[1:]]


def test_it_follows_the_demo_past_the_look_alike(frames):
    there_and_back = [*range(len(frames)), *range(len(frames) - 2, -1, -1)]
    results = run(boxtrail.create_tracker("branchout"), [frames[n] for n in there_and_back])
    pairs = zip(there_and_back[1:], results, strict=True)
    assert min(iou(r.box, true_box(n)) for n, r in pairs) > 0.6
    assert all(len(r.branch_scores) == len(r.updated) == 10 for r in results)
    assert all(0 <= score <= 1 for r in results for score in (r.confidence, *r.branch_scores))
    masks = [r.updated for r in results if any(r.updated)]
    assert len(set(masks)) > 0.8 * len(masks) > 12
    assert 0.4 < np.mean(masks) < 0.6


@pytest.mark.parametrize("kind", ["branchout", "cdcnn"])
@pytest.mark.parametrize("name", ["cpu", "cuda", "mps"])
def test_it_tracks_in_float32_on_each_device(frames, name, kind, monkeypatch):
    try:
        where = device.choose_device(name)
    except BoxtrailError as error:
        pytest.skip(str(error))
    backbone = load_backbone(find_weights(None, no_progress), where, torch.float32)
    monkeypatch.setattr(Choice, "backbone", lambda *_: backbone)
    tracker = boxtrail.create_tracker(kind)
    tracker.inspecting = True
    with torch.device("meta"):  # A tensor that is made without naming its device then fails.
        results = run(tracker, frames[:12])
    assert iou(results[-1].box, true_box(11)) > 0.75


def test_a_seed_repeats_a_run_and_a_fork_goes_its_own_way(frames):
    first, second = (boxtrail.create_tracker(seed=3, device="cpu") for _ in range(2))
    results = run(first, frames[:10])
    assert run(boxtrail.create_tracker(seed=4), frames[:10]) != results
    assert run(second, frames[:4]) == results[:3]
    fork = second.fork()
    assert [fork.update(frame) for frame in frames[4:10]] == results[3:]
    assert [second.update(frame) for frame in frames[4:10]] == results[3:]


def test_a_loss_lowers_the_score_and_the_wide_search_finds_the_object_again(frames):
    tracker = boxtrail.create_tracker()
    run(tracker, frames[:4])
    hidden = frames[3].copy()
    hidden[150:350, :250] = frames[100][150:350, :250]
    assert max(tracker.update(hidden).confidence for _ in range(8)) < 0.2
    moved = np.roll(frames[3], 190, axis=1)
    found = [tracker.update(moved) for _ in range(3)][-1]
    assert iou(found.box, true_box(3)._replace(x=true_box(3).x + 190)) > 0.6


@pytest.mark.parametrize(
    "box",
    [Box(160, 110, 4, 4), Box(0, 100, 30, 40), Box(-15, 100, 40, 40), Box(0, 0, 320, 240)],
    ids=["tiny", "on the edge", "over the edge", "whole frame"],
)
def test_awkward_boxes_track(weights, box):

    noise = np.random.default_rng(0).integers(0, 256, (60, 90, 3), np.uint8)
    scene = cv2.resize(noise, (360, 240), interpolation=cv2.INTER_CUBIC)
    panning = [scene[:, 20 - shift : 340 - shift] for shift in range(10)]
    last = run(boxtrail.create_tracker(), panning, box)[-1]
    assert iou(last.box, box._replace(x=box.x + 9)) > 0.6


def test_misuse_gets_a_message(frames):
    tracker = boxtrail.create_tracker()
    with pytest.raises(BoxtrailError, match="Call init"):
        tracker.update(frames[0])
    with pytest.raises(BoxtrailError, match="RGB uint8"):
        tracker.init(frames[0] / 255, (1, 1, 9, 9))
    with pytest.raises(BoxtrailError, match="no tracker 'kcf'"):
        boxtrail.create_tracker("kcf")
    with pytest.raises(BoxtrailError, match="no device 'tpu'"):
        boxtrail.create_tracker(device="tpu")


def test_missing_or_wrong_weights_say_what_to_do(tmp_path):
    with pytest.raises(WeightsError, match=r"There is no model.*Save https"):
        boxtrail.create_tracker(weights=tmp_path)
    save_file({"conv1.weight": torch.zeros(1)}, tmp_path / "model.safetensors")
    with pytest.raises(WeightsError, match="does not hold MobileNetV2, ResNet-18"):
        boxtrail.create_tracker(weights=tmp_path)


@pytest.mark.parametrize(("native", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_bfloat16_is_used_only_where_it_is_native(monkeypatch, native, dtype):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    assert device.choose_precision(CPU) == dtype


def test_the_library_and_the_window_start_without_torch():
    code = (
        "import sys, boxtrail, boxtrail_app.cli; boxtrail.create_tracker, boxtrail.open_video;"
        "assert 'PySide6' not in sys.modules; import boxtrail_app.window.application;"
        "assert not {'torch', 'pyqtgraph', 'av', 'cv2'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_written_gradients_equal_autograd():
    random = sampler()
    ensemble = Ensemble(EnsembleSettings(hidden=6), 12, random)
    x, labels = random.normal(9, 12), (random.uniform(9) < 0.5).float()
    kept, counts = (random.uniform(9, 35) < 0.7) / 0.7, random.uniform(9, 10)
    weights = Weights(*(weight.clone().requires_grad_() for weight in ensemble.weights))
    logits = forward(weights, ensemble.wiring, x, kept)[0]
    targets = labels[:, None].expand_as(logits)
    F.binary_cross_entropy_with_logits(logits, targets, counts, reduction="sum").backward()
    weights.second.grad *= ensemble.wiring.hidden  # A one-layer branch has no second layer.
    written = gradients(ensemble.weights, ensemble.wiring, x, labels, kept, counts)
    torch.testing.assert_close(list(written), [weight.grad for weight in weights])


def test_an_update_changes_only_the_selected_branches():
    random = sampler()
    ensemble = Ensemble(EnsembleSettings(decay=0.01), 12, random)
    x, selected = random.normal(16, 12), [branch % 3 == 0 for branch in range(10)]
    before = ensemble.logits(x)
    ensemble.train([[(x[:6], x[6:])] * 2], selected, random)
    assert (ensemble.logits(x) != before).any(0).tolist() == selected


@given(st.floats(0.5, 300), st.floats(0.5, 300), st.floats(-130, 130))
def test_samples_have_their_overlap_for_any_box(w, h, cx):
    random, box = sampler(), torch.tensor([cx, 0.0, w, h])
    positives, negatives = random.positives(box, 50), random.negatives(box, 200, 272, 0.4)
    assert (len(positives), len(negatives)) == (50, 200)
    assert overlap(positives, box).min() >= 0.7 - 1e-3
    assert overlap(negatives, box).max() <= 0.4 + 1e-3
    torch.testing.assert_close(
        shifted(positives, offsets_to(positives, box)), box.expand(50, 4), atol=1e-3, rtol=1e-4
    )


def test_memory_forgets_old_frames_but_never_the_keyframes():
    memory = Memory([samples(0, 5)], each=2, frames=3, share=0.25)
    for frame in range(1, 6):
        memory.add(samples(frame, 2))
    random = sampler()
    rows = torch.cat([memory.draw(random, 8) for _ in range(20)])
    drawn = memory.features[rows].flatten().tolist()
    assert (set(drawn), drawn.count(0)) == ({0, 3, 4, 5}, 40)
    assert memory.sources(rows) == [(f"window {n:g}", [n] * 4) for n in drawn]


def test_the_papers_memory_forgets_the_first_frame_in_its_turn():
    memory, random = Memory([samples(0, 5)], each=2, frames=3, share=0), sampler()
    seen = []
    for frame in range(1, 5):
        seen.append(set(memory.features[memory.draw(random, 60)].flatten().tolist()))
        memory.add(samples(frame, 2))
    assert seen == [{0}, {0, 1}, {0, 1, 2}, {1, 2, 3}]


def test_the_regressor_recovers_a_linear_rule():
    random = sampler()
    x, rule = random.normal(60, 8), random.normal(8, 4)
    regressor = BoxRegressor(x[:50], x[:50] @ rule + 2, penalty=0.01)
    torch.testing.assert_close(regressor(x[50:]), x[50:] @ rule + 2, atol=0.02, rtol=0)


@given(boxes)
def test_a_window_maps_boxes_both_ways(box):
    window = Window.around(Box(40, 50, 30, 90), 80, 272)
    assert window.to_picture(*window.to_window(box)) == pytest.approx(box, abs=1e-6)


@pytest.mark.parametrize("box", [Box(100, 120, 20, 10), Box(60, 40, 240, 320)])
def test_a_cut_puts_the_box_where_the_window_says(box):
    picture = np.zeros((1200, 1200, 3), np.uint8)
    box = box._replace(x=box.x + 400, y=box.y + 400)
    picture[box.y : box.bottom, box.x : box.right] = 255
    window = Window.around(box, 80, 128)
    cover = window.cut(picture)[..., 0] / 255
    centre = (
        cover.sum(0) @ np.arange(128) / cover.sum(),
        cover.sum(1) @ np.arange(128) / cover.sum(),
    )
    assert centre == pytest.approx((63.5, 63.5), abs=0.05)
    assert cover.sum() == pytest.approx(80 * 80, rel=0.01)


@given(boxes, st.floats(-60, 60), st.booleans())
def test_a_cut_reads_all_of_the_picture_that_it_shows(box, degrees, mirrored):
    picture = cv2.resize(np.random.default_rng(0).integers(0, 256, (9, 12, 3), np.uint8), (90, 70))

    class Padded:
        """Gives all from the corner of the area on."""

        shape = picture.shape

        def __getitem__(self, area):
            return picture[area[0].start :, area[1].start :]

    window = Window.around(box, 16, 32)
    assert np.array_equal(*(window.cut(each, degrees, mirrored) for each in (picture, Padded())))


@pytest.mark.usefixtures("weights")
def test_a_lanes_thread_count_is_its_own():
    tracker, usual = boxtrail.create_tracker(device="cpu"), torch.get_num_threads()
    with Crew(1, usual + 1).pool(tracker) as lane, ThreadPoolExecutor() as other:
        counts = [pool.submit(torch.get_num_threads).result() for pool in (lane, other, lane)]
    assert (counts, tracker.cores) == ([usual + 1, usual, usual + 1], usual)
