import importlib.util
import os
import shutil
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import settings
from PySide6.QtCore import QThread

from boxtrail import create_tracker, open_video
from boxtrail.demo import write_demo
from boxtrail.errors import WeightsError
from boxtrail_app.cli import main
from user import User

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"
sys.dont_write_bytecode = True

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

SHARED = Path(os.environ.get("BOXTRAIL_SHARED", Path(__file__).parents[2] / "shared"))


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip(f"no sample clips at {SHARED}; set BOXTRAIL_SHARED to their folder")
    return SHARED


@pytest.fixture(scope="session")
def awkward(shared):
    """The tool that writes videos whose frames show their own numbers."""
    spec = importlib.util.spec_from_file_location(
        "awkward", shared / "tools/make_awkward_videos.py"
    )
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(scope="session")
def weights():
    """The real backbone, downloaded on first use."""
    try:
        create_tracker()
    except WeightsError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def demo_original(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "demo.mp4"
    write_demo(path)
    return path


@pytest.fixture
def demo(demo_original, tmp_path):
    return Path(shutil.copy(demo_original, tmp_path / "démo <b>&.mp4"))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own settings and projects."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("BOXTRAIL_HOME", str(folder))
    return folder


@pytest.fixture
def launch(qtbot):
    """Starts the real entry point, and checks afterwards that no thread is left."""
    users, threads = [], set(threading.enumerate())

    def launch(path=None):
        users.append(User(qtbot, path))
        return users[-1]

    yield launch
    for user in users:
        user.window.close()
        assert not any(thread.isRunning() for thread in user.window.findChildren(QThread))
        user.window.deleteLater()
    assert not [t for t in set(threading.enumerate()) - threads if t.name.startswith("boxtrail")]


@pytest.fixture(scope="session")
def frames(demo_original, weights):
    with open_video(demo_original) as video:
        return [video[number] for number in range(110)]


@pytest.fixture
def boxtrail(monkeypatch, capsys, tmp_path):
    """Runs the entry point; gives its exit status and what it said."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["boxtrail", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        status = ending.value.code
        return (1, status) if isinstance(status, str) else (status, "".join(capsys.readouterr()))

    monkeypatch.chdir(tmp_path)
    return run
