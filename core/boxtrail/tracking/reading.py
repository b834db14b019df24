"""What a frame gives once it is read from the device, and how far that is believed."""

from typing import NamedTuple

import torch
from torch import Tensor

from boxtrail.tracking.settings import Settings


class Reading(NamedTuple):
    """Boxes are within the window. Scores are the ensemble's logit, and then each branch's."""

    best: list[float]  # the box to go on from
    shown: list[float]  # the output
    scores: list[float]
    held: list[float]  # the scores of a box that stays where it was expected
    measures: list[float]
    cosines: list[float]  # as `Likeness.cosines` gives them
    misfit: list[float]


class Verdict(NamedTuple):
    familiar: bool  # It looks as the object did.
    seen: bool  # The box is taken.
    scores: list[float]
    trust: float  # The score, or less where the look has changed abruptly.


def read(*vectors: Tensor) -> list[list[float]]:
    """In one transfer."""
    values = iter(torch.cat(vectors).tolist())
    return [[next(values) for _ in range(len(vector))] for vector in vectors]


def judge(reading: Reading, believed: bool, likeness: float, settings: Settings) -> Verdict:
    scores, convincing = reading.scores, reading.scores[0] > settings.convincing_score
    familiar = believed and (convincing or likeness > settings.lost_likeness)
    seen = believed if settings.persists else familiar
    if settings.holds and not seen:
        scores = min(scores, reading.held)
    strange = not convincing and likeness < settings.sure_likeness
    trust = min(scores[0], settings.teaching_scores[0]) if strange else scores[0]
    return Verdict(familiar, seen, scores, trust)
