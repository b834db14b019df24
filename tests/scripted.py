"""A tracker that does as a test says, on a video whose frames carry their own numbers."""

import copy
import time
from pathlib import Path

import numpy as np

from boxtrail.geometry import Box, Size, iou
from boxtrail.tracking.interface import Result, Tracker
from boxtrail.video import Video


def truth(frame):
    return Box(50.0 + frame, 60.0, 40.0, 30.0)


def elsewhere(frame):
    return Box(50.0 + frame, 140.0, 40.0, 30.0)


def number_of(picture):
    return int(picture[0, 0, 0])


class NumberedVideo(Video):
    path, size = Path("numbered.mp4"), Size(400, 240)

    def __init__(self, length=100):
        self._length = length

    def __len__(self):
        return self._length

    def _read(self, number):
        return np.full((self.size.height, self.size.width, 3), number, np.uint8)

    def _stored_sizes(self):
        return [1] * self._length

    def reopen(self):
        return self

    def close(self):
        pass


class Scripted(Tracker):
    """`backward` is the script of a pass that runs toward frame 0, if it has its own."""

    name, device, weights = "branchout", "script", "none"

    calibration, cores = "branchout", 1

    def __init__(self, script=lambda frame: (truth(frame), 0.99), backward=None):
        self.script, self.backward = script, backward
        self.taught, self.moves, self.ends, self.looks = [], [], [], []

    def learn(self, examples):
        self.taught = [(number_of(picture), box) for picture, box, _ in examples]

    def move_to(self, example):
        self.moves.append(number_of(example.picture))

    def fork(self):
        return copy.copy(self)

    def twins(self, first, last, kind):
        ends = [number_of(end.picture) for end in (first, last)]
        self.ends.append(tuple(ends))
        pair = self.fork(), self.fork()
        pair[ends[0] < ends[1]].script = self.backward or self.script
        return pair

    def steer(self, towards, share):
        pass

    def update(self, frame):
        self.looks.append(number_of(frame))
        self.view = [number_of(frame)]
        return self.revisit(self.view)

    def revisit(self, view):
        box, confidence = self.script(view[0])
        alike = {"likeness": max(confidence, 0.05), "resemblance": confidence}
        return Result(
            box, confidence, (confidence,) * 10, (False,) * 10, **alike, seen=confidence > 0.05
        )


class ByPlace(Scripted):
    """Follows whichever of several paths its first keyframe lies on."""

    def __init__(self, paths, lost=lambda path, frame: False, delay=0.0):
        super().__init__()
        self.paths, self.lost, self.delay = paths, lost, delay

    def learn(self, examples):
        super().learn(examples)
        frame, box = self.taught[0]
        path = max(self.paths, key=lambda path: iou(path(frame), box))
        self.script = lambda f: (
            time.sleep(self.delay) or path(f),
            0.01 if self.lost(path, f) else 0.99,
        )
