"""How well runs pause, and how much one correction mends."""

import argparse
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import fmean
from typing import Self

import cv2
import numpy as np

from boxtrail import Box, Video
from boxtrail.assist.follow import Pause
from boxtrail.assist.plan import Plan, plan_repairs, plan_tracking
from boxtrail.assist.runner import Request, Runner
from boxtrail.clips import Clip
from boxtrail.document import edits
from boxtrail.document.locate import scratch_project
from boxtrail.geometry import iou
from boxtrail.tracking.registry import Choice
from boxtrail.video import Picture
from clips import read_set

EDIT_AT, EDITED_FRAMES = 20, 80
NOTICED_AFTER = 15
"""The simulated annotator corrects after this many frames in a row below IoU 0.5."""


class Edited(Video):
    def __init__(self, video: Video, picture: Callable[[int], Picture]) -> None:
        self.size, self._picture = video.size, picture

    def __len__(self) -> int:
        return EDITED_FRAMES

    def _read(self, number: int) -> Picture:
        return self._picture(number)

    def _stored_sizes(self) -> list[int]:
        return []

    def reopen(self) -> Self:
        return self

    def close(self) -> None:
        """It holds nothing."""


class Job:
    choice = Choice()

    def __init__(self, video: Video, box: Box) -> None:
        self.runner, self.length = Runner(video), len(video)
        self.project = scratch_project("", self.length)
        self.track = self.project.track
        self.draw(0, box)

    def draw(self, frame: int, box: Box) -> None:
        self.project.edit("Draw", edits.draw(self.track, frame, box, self.length))

    def run(self, plan: Plan, stop: Callable[[int], bool] = lambda _: False) -> Pause | None:
        with closing(self.runner.run(Request(0, plan, self.choice), self.choice.load())) as steps:
            for step in steps:
                self.project.edit("Run", edits.take_results(self.track, step.entries, [step.done]))
                if step.pause or stop(step.frame):
                    return step.pause
        return None

    def follow(self, stop: Callable[[int], bool] = lambda _: False) -> Pause | None:
        return self.run(plan_tracking(self.track, 0, 1, self.length), stop)


def vanishing(clip: Clip, other: Clip, leaves: bool) -> tuple[Pause | None, int]:
    """The picture slides until the object is out of it, or cuts to another clip.

    Returns the pause, and how many boxes an export would hold where there is no object.
    """
    with clip.open() as video, other.open() as second:
        box = clip.truth[EDIT_AT]
        speed = box.w / 8
        gone = EDIT_AT + (int(min(box.right / speed, 40)) + 1 if leaves else 0)
        speed = max(speed, box.right / 40)

        def picture(number: int) -> Picture:
            if number < EDIT_AT:
                return video[number]
            if not leaves:
                return np.asarray(cv2.resize(second[number % len(second)], video.size), np.uint8)
            shift = round(speed * (number - EDIT_AT))
            return np.pad(video[EDIT_AT], ((0, 0), (0, shift), (0, 0)), "edge")[:, shift:].copy()

        job = Job(Edited(video, picture), clip.truth[0])
        return job.follow(), sum(frame >= gone for frame in job.track.labels())


def correcting(clip: Clip) -> tuple[float, float] | None:
    """Mean IoU of the frames behind the first correction, before and after it."""
    with clip.open() as video:
        job = Job(video, clip.truth[0])

        def overlaps(frames: range) -> list[float]:
            entries = ((job.track.entries[frame], clip.truth[frame]) for frame in frames)
            return [0.0 if entry.absent else iou(entry.box, truth) for entry, truth in entries]

        def drifted(frame: int) -> bool:
            return max(overlaps(range(max(frame - NOTICED_AFTER, 0), frame + 1))) < 0.5

        pause = job.follow(drifted)
        frame = max(job.track.entries)
        if not (pause or drifted(frame)):
            return None
        before = fmean(overlaps(range(1, frame)))
        job.draw(frame, clip.truth[frame])
        if plan := plan_repairs(job.track):
            job.run(plan)
        return before, fmean(overlaps(range(1, frame)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders of labelled clips")
    parser.add_argument("--tracker", default=Choice.name)
    args = parser.parse_args()
    Job.choice = Choice(args.tracker)
    clips = [clip for folder in args.sets for clip in read_set(folder)]
    for name, leaves in (("The object leaves", True), ("A cut to another clip", False)):
        results = [vanishing(clip, clips[at - 1], leaves) for at, clip in enumerate(clips)]
        pauses = [pause for pause, _ in results if pause]
        print(
            f"{name}: paused on {len(pauses)} of {len(clips)} clips, "
            f"{sum('left' in pause.reason for pause in pauses)} of them as 'left the picture'; "
            f"clips with boxes on nothing: {[n for _, n in results if n]}"
        )
    mended = {clip.name: pair for clip in clips if (pair := correcting(clip))}
    for name, (before, after) in mended.items():
        print(f"  {name:16} {before:.3f} → {after:.3f}")
    before, after = np.mean(list(mended.values()), axis=0)
    print(f"One correction, on {len(mended)} clips that drifted: {before:.3f} → {after:.3f}")


if __name__ == "__main__":
    main()
