"""A tracker that does as a test says, on a video whose frames carry their own numbers."""

import copy
from pathlib import Path

import numpy as np

from boxtrail.geometry import Box, Size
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
    device, weights = "script", "none"

    def __init__(self, script=lambda frame: (truth(frame), 0.9)):
        self.script, self.taught, self.moves = script, [], []

    def learn(self, examples):
        self.taught = [(number_of(picture), box) for picture, box in examples]

    def move_to(self, example):
        self.moves.append(number_of(example.picture))

    def fork(self):
        return copy.copy(self)

    def update(self, frame):
        box, confidence = self.script(number_of(frame))
        return Result(box, confidence, (confidence,) * 10, (False,) * 10)
