"""A track that tests work on through plans and the runner, with a scripted tracker."""

import pickle

from boxtrail.assist.plan import gaps, plan_filling, plan_tracking
from boxtrail.assist.repairs import plan_repairs
from boxtrail.assist.runner import Runner
from boxtrail.assist.together import run_together
from boxtrail.document import edits
from boxtrail.document.track import Track
from boxtrail.geometry import iou
from scripted import NumberedVideo, Scripted, elsewhere, truth

LENGTH = 100


class Job:
    def __init__(self, *keyframes, length=LENGTH):
        self.length, self.track = length, Track(1)
        for frame in keyframes:
            self.draw(frame)

    def draw(self, frame):
        self.track = edits.draw(self.track, frame, truth(frame), self.length)

    def run(self, plan, tracker=None, stop_after=None):
        plans, steps = pickle.loads(pickle.dumps({1: plan})), []
        runner = Runner(NumberedVideo(self.length))
        for _, step, _ in run_together(runner, plans, tracker or Scripted()):
            self.track = edits.take_results(self.track, step.entries, [step.done])
            steps.append(step)
            if len(steps) == stop_after:
                break
        return steps

    def follow(self, frame, tracker=None, step=1, stop_after=None, **options):
        plan = plan_tracking(self.track, frame, step, self.length, **options)
        return self.run(plan, tracker, stop_after)

    def correct(self, frame, tracker=None, stop_after=None):
        self.draw(frame)
        plan = plan_repairs(self.track, range(frame + 1, self.length))
        return self.run(plan, tracker, stop_after)

    def fill(self, tracker=None):
        return self.run(plan_filling(self.track, gaps(self.track)), tracker)

    def wrong(self):
        return [f for f, box in self.track.labels().items() if iou(box, truth(f)) < 0.99]

    def unlabelled(self):
        return sorted(set(range(self.length)) - set(self.track.labels()))


def failing(frames, confidence, where=elsewhere):
    return Scripted(lambda f: (where(f), confidence) if f in frames else (truth(f), 0.99))
