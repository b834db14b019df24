"""Running our trackers and OpenCV's CSRT in turn, and scoring both with the independent scorer."""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

from boxtrail import Box
from boxtrail.clips import Clip
from boxtrail.tracking.registry import TRACKERS, Choice
from boxtrail.video import Picture
from clips import read_set

HERE = Path(__file__).parent
Keyframes = Mapping[int, Box]
Timed = tuple[list[Box], float]
"""A box for each frame, and the seconds that they took."""


def new_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sets", type=Path, nargs="+", help="folders of labelled clips")
    parser.add_argument("--scorer", type=Path, required=True, help="the independent score.py")
    parser.add_argument("--trackers", nargs="+", default=list(TRACKERS))
    parser.add_argument("--presets", nargs="+", default=[Choice.preset])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--device", default="auto")
    parser.add_argument("--float32", action="store_true", help="as on a CPU without bfloat16")
    parser.add_argument("--alone", action="store_true", help="without CSRT")
    parser.add_argument("--out", type=Path, default=HERE.parent / "results")
    return parser


def _peer_python(folder: Path) -> Path:
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    install = ["-m", "pip", "install", "--quiet", "opencv-contrib-python-headless"]
    subprocess.run([python, *install], check=True, stderr=subprocess.DEVNULL)
    return python


def _run_csrt(python: Path, clip: Clip, keyframes: Keyframes) -> Timed:
    given, threads = json.dumps([*keyframes.items()]), str(torch.get_num_threads())
    text = subprocess.check_output([python, HERE / "csrt.py", clip.source, given, threads])
    answer = json.loads(text)
    return [Box(*box) for box in answer["boxes"]], answer["seconds"]


def compare(
    args: argparse.Namespace,
    given: Callable[[Clip], Keyframes],
    run_ours: Callable[[str, Choice, Clip, list[Picture]], Timed],
    scorer_options: Sequence[str] = (),
    after_set: Callable[[], None] = lambda: None,
) -> None:
    sets = {folder: read_set(folder) for folder in args.sets}
    choices = {
        f"{name}-{preset}-{seed}": Choice(name, preset, args.device, seed)
        for name in args.trackers
        for preset in args.presets
        if preset in TRACKERS[name].presets
        for seed in args.seeds
    }
    if args.float32:
        patch("boxtrail.tracking.device.choose_precision", return_value=torch.float32).start()
    devices = " and ".join(sorted({choice.load().device for choice in choices.values()}))
    python = None if args.alone else _peer_python(args.out / "peer")
    for folder, clips in sets.items():
        out = args.out / "".join([folder.name, *scorer_options])
        seconds: dict[str, float] = defaultdict(float)
        for clip in clips:  # The trackers take turns, so a busy spell slows both.
            with clip.open() as video:
                pictures = list(video)
            runs = {name: run_ours(name, c, clip, pictures) for name, c in choices.items()}
            if python:
                runs["CSRT"] = _run_csrt(python, clip, given(clip))
            for name, (boxes, spent) in runs.items():
                (out / name).mkdir(parents=True, exist_ok=True)
                rows = np.add(boxes, (1, 1, 0, 0))
                np.savetxt(out / name / f"{clip.name}.txt", rows, "%.3f", ",")
                seconds[name] += spent
        print(f"\n{folder.name}: {devices}, {torch.get_num_threads()} threads")
        frames = sum(len(clip.truth) - len(given(clip)) for clip in clips)
        for name, spent in seconds.items():
            ratio = f" {seconds['CSRT'] / spent:5.2f} × CSRT" if python else ""
            print(f"{name:18} {frames / spent:6.1f} fps{ratio}")
        after_set()
        sys.stdout.flush()
        results = [out / name for name in seconds]
        subprocess.run([sys.executable, args.scorer, folder, *results, *scorer_options], check=True)
