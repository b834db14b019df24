import importlib.util
import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from boxtrail import create_tracker
from boxtrail.demo import write_demo
from boxtrail.errors import WeightsError

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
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
