import csv
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import cv2
import pytest

from annotations import read_boxes, write_boxes
from boxtrail import open_video
from boxtrail.batch.job import Job
from boxtrail.batch.review_list import listed_projects
from boxtrail.batch.sparse import Method
from boxtrail.batch.workers import locally
from boxtrail.clips import find_clips
from boxtrail.demo import SIZE, true_box
from boxtrail.document import edits
from boxtrail.document.locate import open_project, read_copy
from boxtrail.errors import FormatError
from boxtrail.geometry import Box, iou
from boxtrail.video.writing import write_video

LENGTH = 41


def rows(*frames):
    with tempfile.TemporaryDirectory() as folder:
        write_boxes(path := Path(folder) / "a.ann", {frame: true_box(frame) for frame in frames})
        return path.read_text().splitlines()


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def table(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def clip(demo_original, tmp_path_factory):
    path = tmp_path_factory.mktemp("clip") / "clip.mp4"
    with open_video(demo_original) as video:
        write_video(path, map(video.__getitem__, range(LENGTH)), SIZE)
    return path


@pytest.fixture
def data_set(clip, tmp_path):
    """Two videos and, in ALOV's layout, a folder of images."""
    images = tmp_path / "images/01-Light/01-Light_video00001"
    images.mkdir(parents=True)
    with open_video(clip) as video:
        for frame in range(11):
            cv2.imwrite(str(images / f"{frame + 1:08}.jpg"), video[frame][..., ::-1])
    write(tmp_path / "keys/01-Light/01-Light_video00001.ann", rows(0, 5, 10))
    for name in ("=a", "B"):
        shutil.copy(clip, tmp_path / f"images/{name}.mp4")
        write(tmp_path / f"keys/{name.lower()}.ann", rows(0, 40))
    write(tmp_path / "keys/readme.txt", ["Boxes of fish."])
    return "fill", "images", "keys", "-o", "out"


@pytest.mark.usefixtures("weights")
def test_fill_keeps_the_keyframes_rows_and_reports_the_others(boxtrail, clip, tmp_path):
    turned = "6 77.123456789 232.5 171.25 228.0 174.10 283.75 79.5 287.0000001"
    keys = write(tmp_path / "keys.ann", [*rows(35, 20), turned, *rows(20)])
    status, said = boxtrail("fill", clip, keys, "-o", "out.ann", "--report", "report.csv")
    assert (status, "Left out: frames 0–4, 36–40" in said) == (0, True)
    assert {turned, *rows(20, 35)} <= set(Path("out.ann").read_text().splitlines())
    boxes = read_boxes(Path("out.ann"), open_video(clip))
    assert all(iou(boxes[frame], true_box(frame)) > 0.75 for frame in range(5, 36))
    report = table("report.csv")
    assert list(report[0]) == ["clip", "frame", "track", "source", "doubt"]
    assert [int(row["frame"]) for row in report] == [*range(6, 20), *range(21, 35)]
    assert all(row["source"] == "tracked" and 0 <= float(row["doubt"]) < 0.5 for row in report)


@pytest.mark.usefixtures("weights")
def test_extend_needs_only_one_keyframe(boxtrail, clip, tmp_path):
    keys = write(tmp_path / "keys.ann", rows(20))
    assert boxtrail("fill", clip, keys, "-o", "out.boxtrail", "--extend")[0] == 0
    with closing(read_copy(Path("out.boxtrail"))) as project:
        assert (len(project.document.tracks[1].labels()), project.document.tracks[1].marks) == (
            LENGTH,
            [20],
        )


def test_otb_keys_and_a_project_with_an_outside_mark(boxtrail, clip, tmp_path):
    lines = ["11,21,30.5,40" if frame % 20 == 0 else "NaN,NaN,NaN,NaN" for frame in range(LENGTH)]
    keys = write(tmp_path / "keys.txt", lines)
    assert boxtrail("fill", clip, keys, "-o", "work.boxtrail", "--linear")[0] == 0
    with closing(open_project(Path("work.boxtrail"), open_video(clip).fingerprint())) as project:
        project.edit("Outside", edits.mark_outside(project.document.tracks[1], 30, LENGTH))
    before = Path("work.boxtrail").read_bytes()
    boxtrail("fill", clip, "work.boxtrail", "-o", "out.txt", "--format", "otb", "--linear")
    assert Path("out.txt").read_text().split() == [lines[0]] * 30 + [lines[1]] * 10 + [lines[0]]
    assert Path("work.boxtrail").read_bytes() == before


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        (
            [*rows(0), "42" + rows(0)[0][1:]],
            [],
            "keys.ann, line 2: Frame 42 is past the video's 41",
        ),
        (
            [*rows(0, 9), "1" + rows(5)[0][1:]],
            [],
            "keys.ann, line 3: An earlier row has another box",
        ),
        (rows(7), [], "only one keyframe in keys.ann"),
        ([], [], "keys.ann has no rows"),
        (rows(0, 9), ["--report", "out.ann"], "one name"),
        (rows(0, 9), ["--report", "keys.ann", "--force"], "is an input"),
        (rows(0, 9), ["--linear", "--extend"], "no tracker runs"),
        (rows(0, 9), ["--jobs", "2"], "are for a data set"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(
    boxtrail, clip, tmp_path, lines, options, message
):
    keys = write(tmp_path / "keys.ann", lines)
    status, said = boxtrail("fill", clip, keys, "-o", "out.ann", *options)
    assert status == 1
    assert message in said
    assert os.listdir(tmp_path) == ["keys.ann"]


@pytest.mark.usefixtures("weights")
def test_a_data_set_carries_on_past_bad_clips_and_resumes(boxtrail, data_set, capsys):
    write(Path("images/broken.mp4"), ["Your download has expired."])
    write(Path("keys/broken.ann"), rows(0, 9))
    write(Path("keys/orphan.ann"), rows(0, 9))
    status, said = boxtrail(*data_set, "--report", "report.csv")
    assert (status, "2 of 5 clips failed" in said) == (1, True)
    failed = [line for line in capsys.readouterr().err.splitlines() if line.startswith("Failed")]
    assert [line.split(": ")[1] for line in failed] == ["broken", "orphan.ann"]
    assert len(Path("out/01-Light/01-Light_video00001.ann").read_text().splitlines()) == 11
    assert Path("out/=a.ann").read_text() == Path("out/b.ann").read_text()
    assert len(table("report.csv")) == 8 + 39 + 39

    project = Path("out/b.boxtrail")
    with closing(open_project(project, open_video("images/B.mp4").fingerprint())) as opened:
        opened.edit("Draw", edits.keyed({3: Box(0, 0, 10, 20)}))
    Path("keys/orphan.ann").unlink()
    shutil.copy("images/B.mp4", "images/broken.mp4")
    status, said = boxtrail(*data_set, "--report", "report.csv")
    assert (status, "Clips filled: 1. Done before: 3." in said) == (0, True)
    assert Path("out/b.ann").read_text() == "4 11 1 1 1 1 21 11 21\n"


def test_a_second_fill_replaces_nothing_that_it_did_not_make(boxtrail, data_set, capsys):
    assert boxtrail(*data_set, "--linear")[0] == 0
    write(Path("out/b.ann"), ["edited by hand"])
    write(Path("keys/=a.ann"), rows(0, 20, 40))
    before = Path("out/=a.boxtrail").read_bytes()
    assert boxtrail(*data_set, "--linear")[0] == 1
    assert capsys.readouterr().err.count("Add --force") == 2
    assert Path("out/b.ann").read_text() == "edited by hand\n"
    assert Path("out/=a.boxtrail").read_bytes() == before
    assert boxtrail(*data_set, "--linear", "--force")[0] == 0
    assert rows(20)[0] in Path("out/=a.ann").read_text()
    assert "inputs" in boxtrail(*data_set[:-1], "keys", "--linear", "--force")[1]


def test_the_output_folder_gives_its_keyframes_as_clips(boxtrail, data_set):
    boxtrail(*data_set, "--linear")
    clips = find_clips([Path("out")])
    assert sorted(len(clip.truth) for clip in clips) == [2, 2, 3]
    assert all(clip.labels.suffix == ".boxtrail" and clip.video.exists() for clip in clips)


def test_the_review_list_is_worst_first_across_clips(boxtrail, data_set):
    boxtrail(*data_set, "--linear")
    listed = table("out/review.csv")
    totals = [float(row["total_doubt"]) for row in listed]
    assert totals == sorted(totals, reverse=True)
    assert [row["clip"] for row in listed[:2]] == ["'=a", "b"]
    assert listed_projects(Path("out/review.csv"))[:2] == [
        Path("out/=a.boxtrail"),
        Path("out/b.boxtrail"),
    ]


def test_a_review_list_that_a_spreadsheet_saved_again_names_the_same_projects(tmp_path):
    path = tmp_path / "review.csv"
    text = 'To do\r\n\r\nDoubt;CLIP;Project\r\n0,5;"a;b";"./a;b.boxtrail"\r\n;;\r\n'
    path.write_text(text, "utf-8-sig")
    assert listed_projects(path) == [tmp_path / "a;b.boxtrail"]
    with pytest.raises(FormatError, match="not a review list"):
        listed_projects(write(path, ["clip,frame,track,source,doubt"]))


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.usefixtures("weights")
def test_a_killed_fill_goes_on_where_it_was(boxtrail, data_set):
    script = "from boxtrail_app.cli import main; main()"
    command = [sys.executable, "-c", script, *data_set, "--jobs", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr.readline().startswith("[1/3]")
        process.send_signal(signal.SIGKILL)
        process.stderr.read()  # It ends only once the worker has gone too.
    status, said = boxtrail(*data_set)
    assert (status, "Clips filled: 2. Done before: 1." in said) == (0, True)


class Crashing(Job):
    def run(self):
        return os._exit(1) if self.name == "bad" else self.name


def test_a_worker_that_dies_fails_only_its_own_clip():
    jobs = [Crashing(name, None, None, Method(None), None, None) for name in ("a", "bad", "c")]
    outcomes = {job.name: outcome for job, outcome in locally(jobs, 1)}
    assert "worker failed" in outcomes.pop("bad").error
    assert outcomes == {"a": "a", "c": "c"}


@pytest.mark.usefixtures("weights")
def test_a_dask_cluster_gives_the_same_boxes(boxtrail, data_set):
    from distributed import LocalCluster

    assert boxtrail(*data_set)[0] == 0
    write(Path("keys/orphan.ann"), rows(0, 9))
    shutil.copy("keys/orphan.ann", "images/orphan.mp4")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        status, said = boxtrail(*data_set[:-1], "far", "--scheduler", cluster.scheduler_address)
    assert (status, "1 of 4 clips failed" in said) == (1, True)
    for name in ("b.ann", "01-Light/01-Light_video00001.ann", "review.csv"):
        assert Path("far", name).read_text() == Path("out", name).read_text()
