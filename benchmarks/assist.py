"""How well plain tracking pauses, and how much one correction mends."""

import argparse
from collections import Counter
from itertools import product
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np

from annotator import Annotator
from boxtrail.assist.follow import Step
from boxtrail.clips import Clip
from boxtrail.document import edits
from boxtrail.geometry import iou
from boxtrail.tracking.registry import TRACKERS, Choice
from boxtrail.video import Picture
from clips import read_set
from edited import HIDERS, Edited, slid
from pool import in_parallel

EDIT_AT, WATCHED, SOON = 20, 12, 5
EDITS = (*HIDERS, "slid out", "cut")
NOTICED_AFTER = 15
"""The simulated annotator corrects after this many frames in a row below IoU 0.5."""


def pauses(choice: Choice, clip: Clip) -> Counter[str]:
    """On the clip as it is. After each pause the annotator draws the box, and tracks on."""
    counts = Counter(frames=clip.length - 1)
    with clip.open() as video:
        annotator, frame = Annotator(video, choice, {0: clip.truth[0]}), 0
        while frame < clip.length - 1 and annotator.follow(frame):
            frame = max((track := annotator.track).entries)
            counts["pauses"] += 1
            counts["false"] += iou(track.entries[frame].box, clip.truth[frame]) >= 0.5
            boxes = {key: clip.truth[key] for key in (*track.keyframes, frame)}
            annotator.track = edits.keyed(boxes)
    return counts


def vanishing(choice: Choice, edit: str, clip: Clip, other: Clip) -> tuple[bool, int] | None:
    """Whether the run stops within SOON frames, and how many boxes it exports on nothing.

    None if it paused before the edit began.
    """
    with clip.open() as video, other.open() as second:
        box = clip.truth[EDIT_AT]
        speed = max(box.w / 8, box.right / 40)
        gone = EDIT_AT + (int(box.right / speed) + 1 if edit == "slid out" else 0)

        def picture(number: int) -> Picture:
            if number < EDIT_AT:
                return video[number]
            if edit == "cut":
                return np.asarray(cv2.resize(second[number], video.size), np.uint8)
            if edit == "slid out":
                return slid(video[EDIT_AT], round(speed * (number - EDIT_AT)))
            return HIDERS[edit](video[number], clip.truth[number])

        annotator = Annotator(Edited(gone + WATCHED, picture), choice, {0: clip.truth[0]})
        paused, stopped = annotator.follow(0), max(annotator.track.entries)
    on_nothing = sum(frame >= gone for frame in annotator.track.labels())
    return None if stopped < EDIT_AT else (bool(paused) and stopped < gone + SOON, on_nothing)


def correcting(choice: Choice, clip: Clip) -> tuple[float, float] | None:
    """Mean IoU of the frames behind the first correction, before and after it."""
    with clip.open() as video:
        annotator, wrong = Annotator(video, choice, {0: clip.truth[0]}), 0

        def drifted(step: Step) -> bool:
            nonlocal wrong
            missed = iou(step.entries[step.frame].box, clip.truth[step.frame]) < 0.5
            wrong = wrong + 1 if missed else 0
            return wrong > NOTICED_AFTER

        if not (annotator.follow(0, drifted) or wrong > NOTICED_AFTER):
            return None
        frame = max(annotator.track.entries)
        before = fmean(annotator.overlaps(clip.truth, range(1, frame)))
        annotator.draw(frame, clip.truth[frame])
        return before, fmean(annotator.overlaps(clip.truth, range(1, frame)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders of labelled clips")
    parser.add_argument("--trackers", nargs="+", default=list(TRACKERS))
    parser.add_argument("--preset", default=Choice.preset)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--corrections", action="store_true", help="measure those instead")
    args = parser.parse_args()
    clips = [clip for folder in args.sets for clip in read_set(folder)]
    for name, seed in product(args.trackers, args.seeds):
        choice = Choice(name, args.preset, seed=seed)
        print(f"{choice.title}, seed {seed}")
        if args.corrections:
            mended = [*filter(None, in_parallel(correcting, product([choice], clips)))]
            before, after = np.mean(mended, axis=0)
            print(f"  One correction, on {len(mended)} clips: {before:.3f} → {after:.3f}")
            continue
        counts = sum(in_parallel(pauses, product([choice], clips)), Counter[str]())
        every, false = (1000 * counts[key] / counts["frames"] for key in ("pauses", "false"))
        print(f"  Pauses in 1,000 frames: {every:.1f}; with the box on the object: {false:.1f}")
        cases = [(choice, e, c, clips[at - 1]) for e in EDITS for at, c in enumerate(clips)]
        results = in_parallel(vanishing, cases)
        for at, edit in enumerate(EDITS):
            found = [*filter(None, results[at * len(clips) : (at + 1) * len(clips)])]
            soon, boxes = sum(quick for quick, _ in found), [n for _, n in found if n]
            print(f"  {edit:9} paused soon: {soon} of {len(found)}; boxes on nothing: {boxes}")


if __name__ == "__main__":
    main()
