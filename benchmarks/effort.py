"""Drawn boxes against quality, for an annotator who always draws where the app suggests.

It draws the first and the last box, fills, and then adds one box at a time.
"""

import argparse
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure

from annotator import Annotator, every
from boxtrail.assist.line import straight_line
from boxtrail.assist.plan import gaps
from boxtrail.assist.review import suggestion
from boxtrail.clips import Clip
from boxtrail.document.edits import keyed
from boxtrail.geometry import iou
from boxtrail.tracking.registry import Choice
from clips import read_set
from pool import in_parallel

GOAL = 0.8
RATES = (0, 1, 1.5, 2, 2.5, 3, 4)
"""Boxes for each 100 frames. No clip has fewer than its first and last."""
SPACINGS = (2, 3, 4, 5, 6, 8, 10, 15, 30, 60)
Point = tuple[int, float]
"""A clip's drawn boxes, and the mean IoU on its other frames."""


def assisted(choice: Choice, clip: Clip) -> list[Point]:
    points = []
    with clip.open() as video:
        annotator = Annotator(video, choice, every(clip.truth, clip.length))
        annotator.fill()
        for rate in RATES:
            while len(annotator.track.marks) < round(rate * clip.length / 100):
                stretch = suggestion(annotator.track)
                assert stretch
                annotator.draw(stretch.frame, clip.truth[stretch.frame])
            marks = annotator.track.marks
            overlaps = annotator.overlaps(clip.truth, clip.truth.keys() - marks)
            points.append((len(marks), fmean(overlaps)))
    return points


def linear(clip: Clip, spacing: int) -> Point:
    track = keyed(every(clip.truth, spacing))
    filled = (
        pair for gap in gaps(track) for pair in zip(gap.frames, straight_line(gap), strict=True)
    )
    return len(track.marks), fmean(iou(box, clip.truth[frame]) for frame, box in filled)


def curve(clips: list[Clip], by_clip: list[list[Point]]) -> tuple[list[float], list[float]]:
    """All boxes over all frames, and the mean of the clips' mean IoUs; by rising effort."""
    boxes, overlaps = np.transpose(by_clip, (2, 1, 0))
    effort = 100 * boxes.sum(1) / sum(clip.length for clip in clips)
    return effort[effort.argsort()].tolist(), overlaps.mean(1)[effort.argsort()].tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders of labelled clips")
    parser.add_argument("--tracker", default=Choice.name)
    parser.add_argument("--preset", default=Choice.preset)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", type=Path, default=Path(__file__).parents[1] / "docs/effort.png")
    args = parser.parse_args()
    choice = Choice(args.tracker, args.preset, seed=args.seed)
    figure = Figure((4.6 * len(args.sets), 3.6), dpi=100, layout="constrained")
    for folder, axes in zip(
        args.sets, figure.subplots(1, len(args.sets), squeeze=False)[0], strict=True
    ):
        clips = sorted(read_set(folder), key=lambda clip: -clip.length)
        ours = curve(clips, in_parallel(assisted, product([choice], clips)))
        theirs = curve(clips, [[linear(clip, step) for step in SPACINGS] for clip in clips])
        needs = []
        for name, (effort, overlap) in (("Boxtrail", ours), ("Linear interpolation", theirs)):
            needs.append(np.interp(GOAL, np.maximum.accumulate(overlap), effort, right=np.nan))
            axes.semilogx(effort, overlap, "o-", markersize=4, label=f"{name}: {needs[-1]:.1f}")
            print(
                name, *(f"{e:.2f}: {o:.3f}" for e, o in zip(effort, overlap, strict=True)), sep="  "
            )
        axes.axhline(GOAL, color="grey", linestyle=":")
        axes.set_xticks([1, 2, 5, 10, 20, 50], ["1", "2", "5", "10", "20", "50"])
        title = f"{folder.name}: {needs[1] / needs[0]:.1f} times fewer boxes"
        axes.set(
            title=title, xlabel="Drawn boxes per 100 frames", ylabel="Mean IoU, undrawn frames"
        )
        axes.legend(title=f"Boxes for IoU {GOAL:.2f}", loc="lower right")
        print(f"{title} ({needs[0]:.2f} against {needs[1]:.2f})", flush=True)
    figure.savefig(args.plot)


if __name__ == "__main__":
    main()
