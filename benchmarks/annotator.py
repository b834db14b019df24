"""A track that a simulated annotator works on, with the calls that the window makes."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing

from boxtrail import Box, Video
from boxtrail.assist.follow import Pause, Step
from boxtrail.assist.plan import Plan, gaps, plan_filling, plan_tracking
from boxtrail.assist.repairs import plan_repairs
from boxtrail.assist.runner import Runner
from boxtrail.assist.together import run_together
from boxtrail.document import edits
from boxtrail.geometry import iou
from boxtrail.tracking.registry import Choice


def every(truth: Mapping[int, Box], step: int) -> dict[int, Box]:
    """Frames 0, step, 2 × step and so on, and the last."""
    first, last = min(truth), max(truth)
    return {f: box for f, box in truth.items() if (f - first) % step == 0 or f == last}


class Annotator:
    def __init__(self, video: Video, choice: Choice, boxes: Mapping[int, Box]) -> None:
        self.runner, self.length, self.choice = Runner(video), len(video), choice
        self.track = edits.keyed(boxes)

    def draw(self, frame: int, box: Box) -> None:
        """And wait for the repair."""
        self.track = edits.draw(self.track, frame, box, self.length)
        if plan := plan_repairs(self.track):
            self.run(plan)

    def run(self, plan: Plan, stop: Callable[[Step], object] = lambda _: False) -> Step:
        """Returns the last step."""
        with closing(run_together(self.runner, {1: plan}, self.choice.load())) as reports:
            for _, step, _ in reports:
                if step.entries:
                    self.track = edits.take_results(self.track, step.entries, [step.done])
                if stop(step):
                    break
        return step

    def follow(self, frame: int, stop: Callable[[Step], object] = lambda _: False) -> Pause | None:
        return self.run(plan_tracking(self.track, frame, 1, self.length), stop).pause

    def fill(self, hear: Callable[[Step], None] = lambda _: None) -> None:
        self.run(plan_filling(self.track, gaps(self.track)), hear)

    def overlaps(self, truth: Mapping[int, Box], frames: Iterable[int]) -> list[float]:
        labels = self.track.labels()
        return [iou(labels[frame], truth[frame]) if frame in labels else 0.0 for frame in frames]
