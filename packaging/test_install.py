"""The package, installed outside the checkout from a wheel and from a git URL."""

import os
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

from boxtrail.demo import true_box, write_demo

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, ROOT], check=True
    )
    [wheel] = folder.iterdir()
    return wheel


def test_the_wheel_has_its_types_licence_and_heads(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    for end in ("boxtrail/py.typed", "/LICENSE", "/cdcnn-fast-none.safetensors", "/icon.svg"):
        assert any(name.endswith(end) for name in names), end


@pytest.mark.skipif(sys.platform != "linux", reason="it needs Xvfb")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_boxtrail_tracks_and_opens_its_window(wheel, desktop, tmp_path, source):
    """The git URL has what is committed. Each gets only the dependencies that it declares."""
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    wanted = wheel if source == "wheel" else f"git+{ROOT.as_uri()}"
    torch = f"torch=={metadata.version('torch').partition('+')[0]}"
    own = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    own["BOXTRAIL_HOME"], boxtrail = str(tmp_path / "home"), tmp_path / "env/bin/boxtrail"
    subprocess.run([tmp_path / "env/bin/pip", "install", "-q", torch, wanted], env=own, check=True)
    write_demo(tmp_path / "clip.mp4")
    for tracker in ("branchout", "cdcnn"):
        options = "--box", ",".join(map(str, true_box(0))), "--frames", "20", "--tracker", tracker
        command = [boxtrail, "track", "clip.mp4", "-o", f"{tracker}.ann", *options]
        subprocess.run(command, cwd=tmp_path, env=own, check=True)
        assert len((tmp_path / f"{tracker}.ann").read_text().splitlines()) == 21
    with desktop.running([boxtrail], own):
        desktop.await_window("^Boxtrail$")
