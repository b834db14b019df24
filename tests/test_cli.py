import os
import re
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from annotations import read_boxes
from boxtrail import open_video
from boxtrail.demo import SIZE, true_box
from boxtrail.document.locate import open_project, video_of
from boxtrail.geometry import iou
from boxtrail.tracking.registry import Choice
from boxtrail.video.writing import write_video
from boxtrail_app import system
from scripted import Scripted


def box_at(frame):
    return ",".join(map(str, true_box(frame)))


@pytest.fixture(scope="module")
def clip(demo_original, tmp_path_factory):
    """Twelve frames of the demo, and then twenty of empty water."""
    path = tmp_path_factory.mktemp("clip") / "clip.mp4"
    with open_video(demo_original) as video:
        empty = video[11]
        empty[:, :300] = video[110][:, :300]
        write_video(path, [*map(video.__getitem__, range(12)), *[empty] * 20], SIZE)
    return path


@pytest.mark.usefixtures("weights")
def test_track_stops_where_the_object_is_lost_and_says_so(boxtrail, clip, tmp_path):
    status, said = boxtrail("track", clip, "--box", box_at(0), "-o", "out.ann")
    boxes = read_boxes(tmp_path / "out.ann", open_video(clip))
    assert (status, list(boxes)) == (0, list(range(12)))
    assert all(iou(box, true_box(frame)) > 0.75 for frame, box in boxes.items())
    assert "The tracker lost the object at frame 12" in said
    assert "Left out: frames 12–" in said


@pytest.mark.usefixtures("weights")
def test_keep_lost_writes_every_frame(boxtrail, clip):
    boxtrail("track", clip, "--box", box_at(0), "-o", "out.txt", "--format", "otb", "--keep-lost")
    assert np.isfinite(np.loadtxt("out.txt", delimiter=",")).sum() == 32 * 4


@pytest.mark.usefixtures("weights")
def test_track_backward_into_a_project(boxtrail, clip, tmp_path):
    boxtrail("track", clip, "--box", box_at(9), "--frame", 9, "--backward", "-o", "a.boxtrail")
    path = tmp_path / "a.boxtrail"
    assert video_of(path) == clip
    with closing(open_project(path, open_video(clip).fingerprint())) as project:
        assert (sorted(project.document.tracks[1].entries), project.document.tracks[1].marks) == (
            list(range(10)),
            [9],
        )
        assert iou(project.document.tracks[1].entries[0].box, true_box(0)) > 0.75
        assert list(project.runs) == [project.document.tracks[1].entries[0].run]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--box", "1,2,0,4"], "is empty"),
        (["--box", "2000,2,5,5"], "off the 960×540 picture"),
        (["--box", "1,2,x,4"], "four numbers"),
        (["--frame", "32"], "Use 0 to 31"),
        (["--tracker", "kcf"], "no tracker 'kcf'"),
        (["--weights", "."], "no model.safetensors"),
        (["-o", "out.txt"], "--format"),
        (["-o", "old.ann"], "--force"),
        (["-o", "nowhere/out.ann"], "not a folder"),
        (["-o", "CLIP", "--format", "alov", "--force"], "is an input"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(boxtrail, clip, tmp_path, options, cause):
    (tmp_path / "old.ann").write_text("old")
    options = [clip if option == "CLIP" else option for option in options]
    status, said = boxtrail("track", clip, "--box", "1,2,30,40", "-o", "out.ann", *options)
    assert (status, said.count("\n")) == (1, 0)
    assert cause in said
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_interrupted_run_keeps_its_boxes_and_the_old_output(
    boxtrail, clip, tmp_path, monkeypatch
):
    calls = iter(range(5))

    def script(_):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return true_box(0), 0.9

    monkeypatch.setattr(Choice, "load", lambda *_: Scripted(script))
    (tmp_path / "out.ann").write_text("old")
    status, _ = boxtrail("track", clip, "--box", box_at(0), "-o", "out.ann", "--force")
    assert status == 130
    assert (tmp_path / "out.ann").read_text() == "old"
    assert len((tmp_path / "out.partial.ann").read_text().splitlines()) == 6


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack these")
def test_a_missing_qt_library_is_named_with_its_install_command(boxtrail, monkeypatch):
    monkeypatch.setattr(system, "ALWAYS", {"libabsent.so.1": "libabsent1"})
    monkeypatch.delenv("BOXTRAIL_INSTALL_LIBRARIES", raising=False)
    status, said = boxtrail()
    assert status == 1
    assert "sudo apt-get install libabsent1" in said


def test_a_screen_that_qt_cannot_use_is_no_abort():
    settings = os.environ | {"QT_QPA_PLATFORM": "absent"}
    command = [sys.executable, "-m", "boxtrail_app"]
    result = subprocess.run(command, env=settings, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("Error: The window cannot open")


def test_doctor_goes_on_after_a_failure_and_then_fails(boxtrail, capsys):
    status, said = boxtrail("doctor", "--weights", "nowhere")
    assert (status, said) == (
        1,
        "Error: These failed: Device, Backbone, BranchOut, CD-CNN. See their lines above.",
    )
    assert re.search(
        r"Backbone +FAILED: There are no weights.*Data folder", capsys.readouterr().out, re.S
    )
