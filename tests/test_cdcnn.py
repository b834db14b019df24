import math
from dataclasses import replace
from itertools import product
from statistics import fmean

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from boxtrail import create_tracker
from boxtrail.demo import true_box
from boxtrail.geometry import iou
from boxtrail.tracking import centroid
from boxtrail.tracking.descent import descend
from boxtrail.tracking.registry import Choice
from boxtrail.tracking.sampling import Sampler, overlap
from boxtrail.tracking.search import Scored, search
from boxtrail.tracking.settings import Ablation, CdCnnSettings
from boxtrail.tracking.trained import read_about
from boxtrail_resources import HEADS

SMALL = CdCnnSettings(widths=(6, 5, 4, 3))
PAPER = Choice("cdcnn", "paper").settings


def sampler(settings=SMALL, seed=0):
    return Sampler(torch.device("cpu"), seed, settings)


@given(st.integers(0, 999), st.floats(0.1, 3))
def test_each_loss_is_its_equation(seed, beta):
    random = sampler(seed=seed)
    weights = [w + random.normal(*w.shape) / 9 for w in centroid.random_weights(7, SMALL, random)]
    now, then, off = (random.normal(2, count, 7) / 3 for count in (2, 3, 4))
    w1, b1, w2, b2, w3, b3, w4, b4, w5, b5 = weights

    def phi(x):
        return w2 @ (w1 @ x + b1).relu() + b2

    def p(x):
        return (w5 @ (w4 @ (w3 @ phi(x) + b3).relu() + b4).relu() + b5).sigmoid().item()

    triplets = [each for frame in range(2) for each in product(now[frame], then[frame], off[frame])]
    expected = [
        fmean(math.dist(phi(j), phi(k)) ** 2 for j, k, _ in triplets),
        fmean(math.exp(-beta * math.dist(phi(j), phi(n)) ** 2) for j, _, n in triplets),
        fmean(-math.log((1 - p(n)) * p(j)) for j, _, n in triplets),
    ]
    losses = centroid.losses(weights, now, then, off, beta)
    assert [loss.item() for loss in losses] == pytest.approx(expected, rel=1e-3, abs=1e-5)


@pytest.mark.parametrize(
    ("ablation", "total"),
    [("none", 531), ("same-frame", 531), ("no-discrimination", 501), ("softmax-only", 500)],
)
def test_the_objective_weighs_the_losses_that_a_variant_has(ablation, total):
    assert centroid.Losses(1, 3, 50).total(replace(PAPER, ablation=Ablation(ablation))) == total


def test_written_descent_equals_torchs():
    random = sampler()
    ours, velocity = random.normal(5), torch.zeros(5)
    theirs = ours.clone()
    sgd = torch.optim.SGD([theirs], lr=0.1, momentum=0.9, weight_decay=0.05)
    for theirs.grad in random.normal(4, 5):
        descend([ours], [velocity], [theirs.grad], [0.1], 0.9, 0.05)
        sgd.step()
    torch.testing.assert_close(ours, theirs)


@given(st.floats(1, 300), st.floats(1, 300))
def test_samples_follow_the_object_centroid_protocol(w, h):
    random, box = sampler(PAPER), torch.tensor([9.0, -4.0, w, h])
    offline = overlap(random.off_centre(box, 200), box)
    assert 0.199 <= offline.min() < 0.25 < 0.55 < offline.max() <= 0.601
    assert overlap(random.positives(box, 50), box).min() >= 0.899
    online = random.negatives(box, 200, 800, PAPER.negative_iou)
    assert overlap(online, box).max() <= 0.601
    assert ((online[:, :2] - box[:2]).abs() <= 1.001 * box[2:]).all()


def test_the_box_is_the_mean_of_the_top_five():
    random = sampler(PAPER)
    boxes, logits = random.uniform(800, 4) + 1, random.normal(800, 1)
    found = search(boxes, lambda rows: Scored(rows, rows, logits), None, random, PAPER)
    torch.testing.assert_close(found.box, boxes[logits[:, 0].argsort()[-5:]].mean(0))


def test_it_follows_the_demo_and_updates_only_while_it_sees_the_object(frames):
    tracker = create_tracker("CD-CNN")
    tracker.init(frames[0], true_box(0))
    results, views = zip(*((tracker.update(f), tracker.view) for f in frames[1:]), strict=True)
    assert min(iou(r.box, true_box(n)) for n, r in enumerate(results, 1)) > 0.5
    interval = Choice("cdcnn").settings.interval
    searched = [n for n, view in enumerate(views) if view]
    assert [n for n, r in enumerate(results) if r.updated[0]] == searched[interval - 1 :: interval]
    assert len(searched) > 4 * interval
    assert all(r.branch_scores == (r.confidence,) for r in results)
    assert all(0 < r.measures["spread"] < 0.3 for r in results)
    empty = [tracker.update(frames[0] * 0 + 90) for _ in range(2 * interval)]
    assert not any(r.updated[0] or r.confidence > 0.2 for r in empty)
    for name in ("continuity", "bound"):
        assert empty[0].measures[name] > 2 * fmean(r.measures[name] for r in results)


def test_a_fork_repeats_its_parent_and_leaves_the_shipped_heads_alone(frames):
    tracker = create_tracker("cdcnn")
    tracker.init(frames[0], true_box(0))
    fork = tracker.fork()
    results = [fork.update(frame) for frame in frames[1:8]]
    assert [tracker.update(frame) for frame in frames[1:8]] == results
    tracker.init(frames[0], true_box(0))
    assert [tracker.update(frame) for frame in frames[1:8]] == results


@pytest.mark.parametrize("ablation", list(Ablation)[1:])
def test_each_ablation_tracks_in_its_own_way(frames, ablation):
    results = []
    for tracker in (
        create_tracker("cdcnn", ablation=ablation),
        create_tracker("cdcnn", preset="resnet"),
    ):
        tracker.init(frames[0], true_box(0))
        results.append([tracker.update(frame) for frame in frames[1:5]][-1])
    assert iou(results[0].box, true_box(4)) > 0.65
    assert results[0] != results[1]


def test_the_shipped_heads_are_small_and_saw_no_benchmark_clip(shared):
    files = list(HEADS.glob("cdcnn-*.safetensors"))
    assert sum(file.stat().st_size for file in files) < 5e6
    allowed = tuple(path.name for path in shared.glob("data/train*/*"))
    for training in (read_about(file).training for file in files):
        assert all(n.startswith(allowed) for n in training["clips"] + training["validation_clips"])
