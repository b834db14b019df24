"""Each tracker's paper preset beside its others, on the first frames of real clips."""

import argparse
import time
from itertools import product
from pathlib import Path
from statistics import fmean

from boxtrail import create_tracker
from boxtrail.geometry import iou
from boxtrail.tracking.registry import TRACKERS
from clips import read_clip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, nargs="+")
    parser.add_argument("--frames", type=int, default=20)
    parser.add_argument("--trackers", nargs="+", default=list(TRACKERS))
    args = parser.parse_args()
    for name, clip in product(args.trackers, map(read_clip, args.clips)):
        with clip.open() as video:
            frames = [video[number] for number in range(args.frames + 1)]
        truth, seconds = [clip.truth[number] for number in range(1, len(frames))], {}
        print(f"{name} on {clip.name}; a still box has IoU", end=" ")
        print(f"{fmean(iou(clip.truth[0], box) for box in truth):.2f}")
        for preset in TRACKERS[name].presets:
            tracker, start = create_tracker(name, preset=preset), time.perf_counter()
            tracker.init(frames[0], clip.truth[0])
            ready = time.perf_counter()
            overlaps = [
                iou(tracker.update(f).box, b) for f, b in zip(frames[1:], truth, strict=True)
            ]
            seconds[preset] = (time.perf_counter() - ready) / args.frames
            print(
                f"  {preset:6} IoU {fmean(overlaps):.2f}, at least {min(overlaps):.2f}; init "
                f"{ready - start:.2f} s, then {seconds[preset]:.4f} s a frame"
            )
        print(f"  fast is {seconds['paper'] / seconds['fast']:.0f} times as fast", flush=True)


if __name__ == "__main__":
    main()
