"""Accuracy and speed of tracking from the first box, beside OpenCV's CSRT in the same run."""

import argparse
import json
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

from boxtrail import Box
from boxtrail.clips import Clip
from boxtrail.tracking.registry import TRACKERS, Choice
from clips import read_set

HERE = Path(__file__).parent


def peer_python(folder: Path) -> Path:
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    install = ["-m", "pip", "install", "--quiet", "opencv-contrib-python-headless"]
    subprocess.run([python, *install], check=True, stderr=subprocess.DEVNULL)
    return python


def run_csrt(python: Path, clip: Clip) -> tuple[list[Box], float]:
    numbers = map(str, [*clip.truth[0], torch.get_num_threads()])
    answer = json.loads(subprocess.check_output([python, HERE / "csrt.py", clip.source, *numbers]))
    return [Box(*box) for box in answer["boxes"]], answer["seconds"]


def run_ours(choice: Choice, clip: Clip) -> tuple[list[Box], float]:
    with clip.open() as video:
        frames = list(video)
    tracker = choice.load()
    tracker.init(frames[0], clip.truth[0])
    start = time.perf_counter()
    boxes = [tracker.update(frame).box.clipped(video.size) for frame in frames[1:]]
    return [clip.truth[0], *boxes], time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders of labelled clips")
    parser.add_argument("--scorer", type=Path, required=True, help="the independent score.py")
    parser.add_argument("--trackers", nargs="+", default=list(TRACKERS))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--device", default="auto")
    parser.add_argument("--float32", action="store_true", help="as on a CPU without bfloat16")
    parser.add_argument("--out", type=Path, default=HERE.parent / "results")
    args = parser.parse_args()
    sets = {folder: read_set(folder) for folder in args.sets}
    choices = {
        f"{name}-{seed}": Choice(name, device=args.device, seed=seed)
        for name in args.trackers
        for seed in args.seeds
    }
    if args.float32:
        patch("boxtrail.tracking.device.choose_precision", return_value=torch.float32).start()
    device = Choice(device=args.device).load().device
    python = peer_python(args.out / "peer")
    for folder, clips in sets.items():
        out = args.out / folder.name
        seconds: dict[str, float] = defaultdict(float)
        for clip in clips:  # The trackers take turns, so a busy spell slows both.
            runs = {name: run_ours(choice, clip) for name, choice in choices.items()}
            for name, (boxes, spent) in {**runs, "CSRT": run_csrt(python, clip)}.items():
                (out / name).mkdir(parents=True, exist_ok=True)
                rows = np.add(boxes, (1, 1, 0, 0))
                np.savetxt(out / name / f"{clip.name}.txt", rows, "%.3f", ",")
                seconds[name] += spent
        print(f"\n{folder.name}: {device}, {torch.get_num_threads()} threads")
        frames = sum(len(clip.truth) - 1 for clip in clips)
        for name, spent in seconds.items():
            print(f"{name:12} {frames / spent:6.1f} fps {seconds['CSRT'] / spent:5.2f} × CSRT")
        sys.stdout.flush()
        subprocess.run(
            [sys.executable, args.scorer, folder, *(out / n for n in seconds)], check=True
        )


if __name__ == "__main__":
    main()
