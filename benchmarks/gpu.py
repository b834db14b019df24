"""Check and time a device: accuracy against the CPU's, and speed for one object and for many.

It needs no Qt. With no clips it uses the demo, and with --weights no network either.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

from annotator import every
from boxtrail import Box, BoxtrailError, fill_gaps, open_video
from boxtrail.demo import FRAMES, true_box, write_demo
from boxtrail.geometry import iou
from boxtrail.tracking.registry import TRACKERS, Choice
from boxtrail.video import Picture
from clips import read_set
from edited import Edited

TOLERANCE, TIMED_FRAMES = 0.03, 60
"""Of mean IoU. A device has its own random numbers, so it differs from the CPU as a seed does."""
Footage = tuple[list[Picture], list[Box]]


def footage(sets: Sequence[Path]) -> Iterator[Footage]:
    for clip in (clip for folder in sets for clip in read_set(folder)):
        with clip.open() as video:
            yield list(video), [clip.truth[frame] for frame in range(len(video))]
    if not sets:
        with tempfile.TemporaryDirectory() as folder:
            write_demo(path := Path(folder) / "demo.mp4")
            with open_video(path) as video:
                yield list(video)[: FRAMES // 2], list(map(true_box, range(FRAMES // 2)))


def tracked(choice: Choice, clip: Footage, objects: int = 1) -> tuple[float, float]:
    """Mean IoU, and object-frames a second."""
    (pictures, truth), tracker = clip, choice.load()
    tracker.init(pictures[0], truth[0])
    copies, start = [tracker.fork() for _ in range(objects)], time.perf_counter()
    boxes = [[each.update(picture).box for each in copies][-1] for picture in pictures[1:]]
    rate = len(boxes) * objects / (time.perf_counter() - start)
    if tracker.notice:
        raise BoxtrailError(tracker.notice)
    return fmean(map(iou, boxes, truth[1:])), rate


def filled(choice: Choice, clip: Footage) -> float:
    pictures, truth = clip
    keyframes = every(dict(enumerate(truth)), 30)
    entries = fill_gaps(Edited.of(pictures), keyframes, choice.load())
    return fmean(iou(entry.box, truth[frame]) for frame, entry in entries.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="*", help="folders of labelled clips")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--weights", type=Path, help="the backbone's folder")
    parser.add_argument("--objects", type=int, default=16)
    args, failed = parser.parse_args(), False
    for name in TRACKERS:
        pair = [Choice(name, device=each, weights=args.weights) for each in (args.device, "cpu")]
        rows = [
            [value for choice in pair for value in (*tracked(choice, clip), filled(choice, clip))]
            for clip in footage(args.sets)
        ]
        track, rate, fill, cpu_track, cpu_rate, cpu_fill = map(fmean, zip(*rows, strict=True))
        pictures, truth = next(footage(args.sets))
        _, many = tracked(pair[0], (pictures[:TIMED_FRAMES], truth), args.objects)
        failed |= min(track - cpu_track, fill - cpu_fill) < -TOLERANCE
        print(
            f"{name} on {pair[0].load().device}, with the CPU's in brackets:\n"
            f"  IoU {track:.3f} ({cpu_track:.3f}) tracking, {fill:.3f} ({cpu_fill:.3f}) filling\n"
            f"  {rate:.0f} fps ({cpu_rate:.0f}); {many:.0f} a second over {args.objects} objects"
        )
    sys.exit("The device's boxes are worse than the CPU's." if failed else 0)


if __name__ == "__main__":
    try:
        main()
    except BoxtrailError as error:
        sys.exit(f"Error: {error}")
