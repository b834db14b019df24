"""`boxtrail doctor`: what is installed, and whether it works. A bug report begins with this."""

import platform
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module, metadata
from pathlib import Path
from statistics import fmean

from boxtrail.assist.plan import Reach, plan_tracking
from boxtrail.assist.unattended import carry_out
from boxtrail.document.edits import keyed
from boxtrail.document.locate import scratch_project
from boxtrail.errors import BoxtrailError
from boxtrail.files import data_folder
from boxtrail.formats import alov
from boxtrail.formats.exporting import Export
from boxtrail.formats.importing import import_annotations
from boxtrail.formats.scene import Scene
from boxtrail.geometry import iou
from boxtrail.tracking.registry import TRACKERS, Choice
from boxtrail.video import open_video
from boxtrail_app.cli.choosing import choosing
from boxtrail_app.cli.terminal import load
from boxtrail_app.system import require_desktop
from boxtrail_resources import HEADS

FRAMES, LEAST_IOU = 120, 0.7
"""The demo's fish is in full view for so long, and both trackers do far better there."""


@choosing("tracker", "preset", "update", "branches", "selection", "ablation")
def doctor(choice: Choice) -> None:
    """Print the versions, the device and the folders, and try both trackers on the demo."""
    kind = "bundle" if getattr(sys, "frozen", False) else "package"
    with tempfile.TemporaryDirectory() as folder:
        demo = Path(folder) / "demo.mp4"
        checks: dict[str, Callable[[], object]] = {
            "Boxtrail": lambda: f"{metadata.version('boxtrail')}, {kind}",
            "System": platform.platform,
            "Python": platform.python_version,
            "Device": lambda: load(choice).device,  # First, as it sets torch up.
            "torch": _torch,
            "PyAV": lambda: f"{_version('av')}, FFmpeg {import_module('av').ffmpeg_version_info}",
            "OpenCV": partial(_version, "cv2"),
            "NumPy": partial(_version, "numpy"),
            "Qt": _qt,
            "Backbone": choice.backbone_file,
            "Heads": lambda: HEADS,
            "Program": lambda: sys.executable,
            "Data folder": data_folder,
            **{k.title: partial(_try, replace(choice, name=n), demo) for n, k in TRACKERS.items()},
        }
        failed = [name for name, check in checks.items() if not _report(name, check)]
    if failed:
        raise BoxtrailError(f"These failed: {', '.join(failed)}. See their lines above.")
    print("All is well.")


def _report(name: str, check: Callable[[], object]) -> bool:
    """A failure of any kind is a finding, and stops no other check."""
    try:
        found, well = check(), True
    except Exception as error:
        cause = error if isinstance(error, BoxtrailError) else repr(error)
        found, well = f"FAILED: {cause}", False
    print(f"{name:12} {found}", flush=True)
    return well


def _version(module: str) -> str:
    return str(import_module(module).__version__)


def _torch() -> str:
    import torch

    gpus = [torch.cuda.get_device_name(index) for index in range(torch.cuda.device_count())]
    cuda = (
        f"CUDA {torch.version.cuda}: {', '.join(gpus) or 'no GPU'}"
        if torch.version.cuda
        else "no CUDA"
    )
    return f"{torch.__version__}, {torch.get_num_threads()} threads, {cuda}"


def _qt() -> str:
    """A machine with no screen can still run the commands."""
    try:
        require_desktop()
    except BoxtrailError as error:
        return f"{_version('PySide6')}. {error}"
    import_module("boxtrail_app.window.workspace")
    return _version("PySide6")


def _try(choice: Choice, demo: Path) -> str:
    from boxtrail.demo import true_box, write_demo

    if not demo.exists():
        write_demo(demo)
    tracker, track, output = choice.load(), keyed({0: true_box(0)}), demo.with_suffix(".ann")
    with open_video(demo) as video:
        project, start = scratch_project("", len(video)), time.perf_counter()
        project.edit("Draw", track)
        plan = plan_tracking(track, 0, 1, len(video), reach=Reach(FRAMES))
        rate = carry_out(project, video, {1: plan}, tracker).frames / (time.perf_counter() - start)
        project.close()
        Export(output, alov.FORMAT, noting=False).write(project.document, Scene.of(video))
        boxes = import_annotations(output, Scene.of(video)).document.tracks[1].labels()
    if tracker.notice:
        raise BoxtrailError(tracker.notice)
    overlap = fmean(iou(boxes[f], true_box(f)) if f in boxes else 0 for f in range(1, FRAMES + 1))
    result = (
        f"tracked and exported {len(boxes) - 1} frames at {rate:.0f} fps, mean IoU {overlap:.2f}"
    )
    if overlap < LEAST_IOU:
        raise BoxtrailError(
            f"{result}, which is too low. Try --device cpu, or fetch the weights anew."
        )
    return result
