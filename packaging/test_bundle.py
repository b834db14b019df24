"""The built bundle, moved elsewhere and run with an empty home and PATH. `./run test-packaging`."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from boxtrail.demo import true_box, write_demo
from boxtrail.document.locate import read_copy
from boxtrail.geometry import Size, iou
from boxtrail.video.writing import write_video

HERE = Path(__file__).parent
MAX_MEGABYTES = 900
linux = pytest.mark.skipif(sys.platform != "linux", reason="it is for Linux desktops")


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    """From the archive in BOXTRAIL_ARCHIVE, or else from a new one."""
    if not (archive := os.environ.get("BOXTRAIL_ARCHIVE")):
        out = tmp_path_factory.mktemp("dist")
        subprocess.run([sys.executable, HERE / "bundle.py", "--out", out], check=True)
        shutil.rmtree(out / "boxtrail")
        [archive] = out.iterdir()
    place = tmp_path_factory.mktemp("moved") / "my $apps é"
    shutil.unpack_archive(archive, place)
    return place / "boxtrail"


@pytest.fixture
def bare(tmp_path):
    """An environment with no Python, no weights and no way to the hub."""
    (home := tmp_path / "home").mkdir()
    kept = {name: os.environ[name] for name in ("SYSTEMROOT", "TEMP") if name in os.environ}
    homes = dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA"), str(home))
    return {**kept, **homes, "PATH": "", "HF_HUB_OFFLINE": "1"}


@pytest.fixture
def boxtrail(bundle, bare, tmp_path):
    def run(*arguments):
        command = [bundle / "boxtrail", *arguments]
        done = subprocess.run(command, env=bare, cwd=tmp_path, capture_output=True, timeout=600)
        said = (done.stdout + done.stderr).decode(errors="replace")
        assert (done.returncode, "Warning" in said) == (0, False), said
        return said

    return run


def test_it_is_small_enough_and_has_its_notices(bundle):
    if not list(bundle.rglob("*torch_cuda*")):
        assert sum(file.lstat().st_size for file in bundle.rglob("*")) <= MAX_MEGABYTES * 1e6
    notices = (bundle / "THIRD-PARTY-NOTICES.txt").read_text(encoding="utf-8")
    assert all(name in notices for name in ("x264", "\ntorch ", "\nPySide6", "\nav ", "\nnumpy "))
    assert {"LICENSE", "boxtrail.png"} <= {file.name for file in bundle.iterdir()}


def test_doctor_tracks_with_the_bundles_own_weights(boxtrail):
    said = boxtrail("doctor")
    assert ("All is well." in said, said.count("tracked and exported 120")) == (True, 2)
    assert "boxtrail_resources" in next(line for line in said.splitlines() if "Backbone" in line)


def test_a_data_set_is_filled_in_parallel_and_every_command_runs(boxtrail, tmp_path):
    for name in "ab":
        (tmp_path / "set").mkdir(exist_ok=True)
        write_demo(tmp_path / f"set/{name}.mp4")
        rows = ((f + 1, *true_box(f)) for f in (0, 30))
        (tmp_path / f"set/{name}.txt").write_text("\n".join(" ".join(map(str, r)) for r in rows))
    assert "Clips filled: 2." in boxtrail("fill", "set", "set", "-o", "out", "--jobs", "2")
    with closing(read_copy(tmp_path / "out/b.boxtrail")) as project:
        assert iou(project.document.tracks[1].labels()[15], true_box(15)) > 0.7
    old = "--box", ",".join(map(str, true_box(0))), "--tracker", "cdcnn", "--preset", "resnet"
    assert "Tracked 5 " in boxtrail("track", "set/a.mp4", "-o", "old.ann", "--frames", "5", *old)
    boxtrail("convert", "out/a.boxtrail", "-o", "yolo", "--format", "yolo", "--images")
    assert "31 boxes" in boxtrail("convert", "yolo", "-o", "a.xml", "--format", "cvat")
    assert "31 boxes" in boxtrail("render", "set/a.mp4", "a.xml", "-o", "shown.mp4")
    projects, quick = ("out/a.boxtrail", "out/b.boxtrail"), ("--pairs", "24", "--steps", "9")
    boxtrail("train", "cdcnn", *projects, "-o", "h.safetensors", "--machine-boxes", *quick)
    boxtrail("eval", *projects, "-o", "report", "--tracker", "cdcnn", "--weights", "h.safetensors")
    assert list(tmp_path.glob("report/*.png"))


def test_a_large_video_is_tracked_by_its_parts(boxtrail, tmp_path):
    """Only such a video needs FFmpeg's filters."""
    picture = np.random.default_rng(0).integers(256, size=(90, 160, 3), dtype=np.uint8)
    write_video(tmp_path / "a.mp4", [picture.repeat(16, 0).repeat(16, 1)] * 6, Size(2560, 1440))
    options = "--box", "800,400,200,200", "--preset", "draft"
    assert "Tracked 5 " in boxtrail("track", "a.mp4", "-o", "a.ann", *options)


@linux
def test_the_menu_entry_leads_to_this_copy(bundle, bare):
    subprocess.run([bundle / "add-to-menu"], env=bare | {"PATH": os.defpath}, check=True)
    entry = Path(bare["HOME"], ".local/share/applications/boxtrail.desktop").read_text()
    assert f'Exec="{bundle}/boxtrail" %f'.replace("$", "\\\\$") in entry.splitlines()


@linux
def test_the_window_tracks_the_demo_by_mouse_and_keyboard(bundle, bare, desktop, tmp_path):
    write_demo(video := tmp_path / "clip.mp4")
    with desktop.running([bundle / "boxtrail", video], bare):
        desktop.await_window("clip.mp4 – Boxtrail")
        desktop.drag_on_video(true_box(0))
        desktop.do("key", "t")
        log = Path(f"{video}.boxtrail-wal")
        desktop.until(lambda: log.exists() and log.stat().st_size > 300_000)
        time.sleep(1)
    with closing(read_copy(Path(f"{video}.boxtrail"))) as project:
        boxes = project.document.tracks[1].labels()
    assert min(iou(boxes[frame], true_box(frame)) for frame in range(20)) > 0.6
