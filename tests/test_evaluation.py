import csv
import math
from pathlib import Path

import cv2
import numpy as np
import pytest
from got10k.experiments import ExperimentOTB, ExperimentVOT
from got10k.utils.metrics import poly_iou
from hypothesis import given
from hypothesis import strategies as st

import datasets
from boxtrail.clips import Clip, find_clips
from boxtrail.evaluation.overlap import compare, overlap
from boxtrail.evaluation.protocols import Alov, Otb, Vot
from boxtrail.evaluation.results import read_results
from boxtrail.formats.regions import Region
from boxtrail.geometry import Box, Size
from boxtrail.tracking.registry import Choice
from datasets import LENGTH, rows, table, write
from scripted import Scripted, elsewhere, truth

SQUARE = Box(0, 0, 10, 10)


def toolkit(experiment, **fields):
    """Its measures without its constructor, which would download the data set."""
    made = experiment.__new__(experiment)
    vars(made).update(fields)
    return made


def scores(folder):
    with (folder / "scores.csv").open(encoding="utf-8") as file:
        return {(row.pop("tracker"), row.pop("name")): row for row in csv.DictReader(file)}


@pytest.fixture
def strays(monkeypatch):
    """A tracker that is a little off on every frame, and far off on frame 12."""
    tracker = Scripted(lambda n: (elsewhere(n) if n == 12 else truth(n)._replace(y=63), 0.9))
    monkeypatch.setattr(Choice, "load", lambda *_: tracker)


@pytest.mark.parametrize("peer", ["CSRT", "SiamBAN"])
def test_otb_curves_equal_the_got10k_toolkits(shared, peer):
    theirs, curves, outcomes = toolkit(ExperimentOTB, nbins_iou=21, nbins_ce=51), [], []
    for clip in find_clips([shared / "data/otb"]):
        file = shared / f"data/results/otb/track/{peer}/{clip.name}.txt"
        boxes, true = (np.loadtxt(path, delimiter=",") for path in (file, clip.labels))
        boxes[0] = true[0]
        curves.append(np.concatenate(theirs._calc_curves(*theirs._calc_metrics(boxes, true))))
        outcomes.append(compare(clip, read_results(file, clip, restarts=False)))
    ours = np.concatenate([curve.ys for curve in Otb().curves(outcomes)])
    # Rounding can put a frame that is exactly on a threshold on either side of it.
    assert ours == pytest.approx(np.mean(curves, 0), abs=2e-4)
    assert Otb().figures(outcomes)["AUC"] == pytest.approx(np.mean(curves, 0)[:21].mean(), abs=2e-5)


@given(st.integers(0, 9999))
def test_polygon_overlap_equals_the_got10k_toolkits(seed):
    dice = np.random.default_rng(seed)
    points = cv2.boxPoints((dice.uniform(40, 60, 2), dice.uniform(5, 50, 2), dice.uniform(0, 180)))
    points = points[:: dice.choice([1, -1])].astype(float)
    box = Box(*dice.uniform(-20, 60, 2), *dice.uniform(21, 90, 2))
    inside = box.clipped(Size(100, 100))
    ours = overlap(Region(SQUARE, tuple(map(tuple, points))), Region(box), Size(100, 100))
    assert ours == pytest.approx(poly_iou(points.ravel(), np.array(inside))[0], abs=1e-9)


def test_vot_accuracy_equals_the_got10k_toolkits(shared, tmp_path, monkeypatch):
    monkeypatch.setattr(np, "NaN", np.nan, raising=False)
    [clip], dice = find_clips([shared / "formats/vot"]), np.random.default_rng(0)
    record = [list(box + dice.uniform(0, 9, 4)) for box in clip.truth.values()]
    record[0], record[50:56], record[60:66] = [1], *[[[2], [0], [0], [0], [0], [1]]] * 2
    write(tmp_path / "bag.txt", table(record))
    ious = toolkit(ExperimentVOT, burnin=10)._calc_iou
    record = [np.array(row) if len(row) == 1 else row for row in record]
    with monkeypatch.context() as patch:  # The toolkit's list of arrays and NaNs is ragged.
        patch.setattr("got10k.experiments.vot.poly_iou", lambda *a: poly_iou(*a)[0])
        theirs = ious(record, np.loadtxt(clip.labels, delimiter=","), None, burnin=True)
    figures = Vot().figures([compare(clip, read_results(tmp_path / "bag.txt", clip, True))])
    assert figures["accuracy"] == pytest.approx(np.nanmean(theirs))
    assert figures["robustness"] == 2


def test_expected_overlap_pads_a_failed_run_and_drops_one_that_ended():
    start, half = Region(code=1), Region(SQUARE._replace(w=5))
    ends, fails = [start, *[half] * 200], [start, *[Region(SQUARE)] * 50, Region(code=2)]
    outcomes = [
        compare(Clip("a", Path(), None, dict.fromkeys(range(len(run)), SQUARE)), run)
        for run in (ends, fails)
    ]
    expected = [(0.5 + 50 / n) / 2 if n <= 200 else 50 / n for n in range(108, 372)]
    assert Vot().figures(outcomes)["EAO"] == pytest.approx(np.mean(expected))


@pytest.mark.parametrize(("hit", "score"), [(0.5, 1), (0.7, 15 / 19), (0.9, 1 / 19)])
def test_the_alov_samples_known_scores(boxtrail, shared, tmp_path, hit, score):
    sample = shared / "formats/alov"
    assert boxtrail("eval", sample, "--results", sample, "--iou", hit, "-o", "out")[0] == 0
    assert float(scores(tmp_path / "out")["alov", "all clips"]["F-score"]) == round(score, 6)


def test_alov_counts_a_poor_box_twice_and_no_box_once():
    clip = Clip("a", Path(), None, dict.fromkeys((0, 2, 4, 6), SQUARE))
    good, poor = Region(SQUARE), Region(SQUARE._replace(x=6))
    runs = [[good, poor, good, poor, last, poor, good] for last in (poor, Region(), good)]
    [survival] = Alov().curves([compare(clip, run) for run in runs])
    assert survival.ys.tolist() == pytest.approx([1, 6 / 7, 3 / 4])


@pytest.mark.usefixtures("strays")
@pytest.mark.parametrize(
    ("layout", "plot", "figure", "value"),
    [
        (datasets.otb, "success-by-attribute", "precision", 39 / 40),
        (datasets.lasot, "precision", "precision", 37 / 38),
        (datasets.got10k, "success", "AUC", (20 + 36 * 17) / 21 / 38),
        (datasets.vot, "expected-overlap", "accuracy", 27 / 33),
        (datasets.alov, "survival", "F-score", 7 / 8),
    ],
)
def test_a_run_and_its_result_files_score_alike(boxtrail, tmp_path, layout, plot, figure, value):
    layout(tmp_path / "set")
    status, said = boxtrail("eval", "set", "-o", "out")
    ran = scores(tmp_path / "out")
    assert (status, f"{value:.3f}" in said) == (0, True)
    assert float(ran["BranchOut", "all clips"][figure]) == pytest.approx(value, abs=1e-6)
    assert cv2.imread(str(tmp_path / f"out/{plot}.png")).std() > 5
    assert "has files in it" in boxtrail("eval", "set", "--results", "out/results", "-o", "out")[1]
    assert boxtrail("eval", "set", "--results", "out/results")[1].split()[1:] == said.split()[1:-7]


@pytest.mark.usefixtures("strays")
def test_vot_restarts_five_frames_after_a_failure(boxtrail, tmp_path):
    datasets.vot(tmp_path / "set")
    boxtrail("eval", "set", "-o", "out")
    lines = (tmp_path / "out/results/Cat.txt").read_text().split()
    assert [lines[0], *lines[11:19]] == ["1", "61,63,40,30", *"200001", "68,63,40,30"]
    rows = scores(tmp_path / "out")
    assert [float(row["robustness"]) for row in rows.values()] == [1, 0, 1]
    assert rows["BranchOut", "occlusion"]["EAO"] == ""
    said = boxtrail("eval", "set", "--results", "out/results", "--protocol", "OTB")[1]
    assert "with restarts" in said


def test_names_stay_text_and_a_missing_box_scores_nothing(boxtrail, tmp_path):
    write(tmp_path / "set/=[b]$\\x$/groundtruth_rect.txt", table(rows(1)))
    write(tmp_path / "_$\\y$/=[b]$\\x$.txt", table([*rows(1)[:20], *[[math.nan] * 4] * 20]))
    status, said = boxtrail("eval", "set", "--results", "_$\\y$", "-o", "out")
    assert (status, "=[b]$\\x$" in said) == (0, True)
    assert scores(tmp_path / "out")["_$\\y$", "'=[b]$\\x$"]["precision"] == "0.5"


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"Dog.txt": LENGTH}, [], "has no Cat.txt"),
        ({"Cat.txt": 9}, [], "9 rows for 40 frames"),
        ({"a/Cat.txt": LENGTH, "b/Cat.txt": LENGTH}, [], "are both results for Cat"),
        ({"Cat.txt": LENGTH}, ["--protocol", "vot"], "without restarts"),
        ({"Cat.txt": LENGTH}, ["--iou", 0.7], "for the alov protocol"),
        ({"Cat.txt": LENGTH}, ["--tracker", "cdcnn"], "no tracker runs"),
    ],
)
def test_results_that_cannot_be_scored_say_why(boxtrail, tmp_path, files, options, message):
    write(tmp_path / "set/Cat/groundtruth_rect.txt", table(rows(1)))
    for name, count in files.items():
        write(tmp_path / "results" / name, table(rows(1)[:count]))
    status, said = boxtrail("eval", "set", "--results", "results", *options)
    assert (status, message in said) == (1, True)
