import importlib.util
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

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


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test reads or writes the user's own settings and projects."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("BOXTRAIL_HOME", str(folder))
    return folder
