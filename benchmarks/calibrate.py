"""Fit the doubt models on training clips, and write them to the shipped doubt.json.

Each clip is used as it is, and also three times as fast with a tiny, blurred object.
"""

import argparse
import json
import random
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np

from annotator import Annotator, every
from boxtrail import Box
from boxtrail.assist.doubt import Signs, signs_of
from boxtrail.assist.line import gap_signs, straight_line
from boxtrail.assist.plan import gaps
from boxtrail.clips import Clip
from boxtrail.geometry import iou
from boxtrail.tracking.registry import TRACKERS, Choice
from boxtrail.video import Picture
from boxtrail_resources import DOUBT
from clips import read_set
from edited import HIDERS, Edited, degraded
from pool import in_parallel

MAX_FRAMES, TINY = 181, 20
HIDDEN_EVERY, HIDDEN_FOR = 30, 5
GIVE_UP = 10
"""After this many wrong boxes in a row, tracking starts afresh."""
PENALTY = 1e-3
Cases = list[tuple[Signs, bool]]
"""What was known of a box, and whether it was wrong."""


def footage(clip: Clip, hard: bool) -> tuple[list[Picture], list[Box]]:
    numbers = sorted(clip.truth)[:: 3 if hard else 1][:MAX_FRAMES]
    boxes = [clip.truth[number] for number in numbers]
    with clip.open() as video:
        pictures = [degraded(video[n], boxes[0], TINY) if hard else video[n] for n in numbers]
    return pictures, boxes


def tracking_cases(name: str, clip: Clip, hard: bool) -> Cases:
    """Now and then a copy of the tracker is shown frames on which the object is hidden."""
    pictures, truth = footage(clip, hard)
    tracker, wrong, dice = Choice(name).load(), GIVE_UP, random.Random(len(truth) + hard)
    cases: Cases = []
    for frame, (picture, box) in enumerate(zip(pictures, truth, strict=True)):
        if wrong == GIVE_UP:
            tracker.init(picture, box)
            wrong = 0
            continue
        if frame % HIDDEN_EVERY == 10 and not wrong:
            hide = dice.choice([*HIDERS.values()])
            twin, ahead = tracker.fork(), slice(frame, frame + HIDDEN_FOR)
            hidden = map(hide, pictures[ahead], truth[ahead])
            cases += [(signs_of(twin.update(edited)), True) for edited in hidden]
        result = tracker.update(picture)
        wrong = wrong + 1 if iou(result.box, box) < 0.5 else 0
        cases.append((signs_of(result), bool(wrong)))
    return cases


def filling_cases(name: str, clip: Clip, hard: bool) -> tuple[Cases, Cases]:
    """Those of the tracker and those of straight lines. In some gaps the object is hidden."""
    pictures, truth = footage(clip, hard)
    dice = random.Random(len(truth) + hard)
    keyframes = every(dict(enumerate(truth)), dice.choice([15, 30, 30, 60]))
    annotator = Annotator(Edited.of(pictures), Choice(name), keyframes)
    lines: Cases = []
    for leg in gaps(annotator.track):
        for frame, box, signs in zip(leg.frames, straight_line(leg), gap_signs(leg), strict=True):
            lines.append((signs, iou(box, truth[frame]) < 0.5))
        if dice.random() < 0.2:
            hide, start = dice.choice([*HIDERS.values()]), dice.randrange(len(leg.frames))
            for frame in leg.frames[start : start + dice.randint(3, 15)]:
                pictures[frame] = hide(pictures[frame], truth[frame])
    seen: dict[int, Signs] = {}
    annotator.fill(lambda step: seen.update(step.signs))
    overlaps = annotator.overlaps(dict(enumerate(truth)), seen)
    return [(s, overlap < 0.5) for s, overlap in zip(seen.values(), overlaps, strict=True)], lines


def fit(cases: Sequence[tuple[Signs, bool]]) -> dict[str, float]:
    """Logistic regression by Newton's method, with a ridge penalty on standardised signs."""
    names = list(cases[0][0])
    x = np.array([[1.0, *(signs[name] for name in names)] for signs, _ in cases])
    wrong = np.array([case[1] for case in cases], float)
    ridge, weights = np.diag(PENALTY * len(x) * x.var(0) + 1e-6), np.zeros(x.shape[1])
    for _ in range(30):
        doubts = 0.5 + 0.5 * np.tanh(x @ weights / 2)
        curvature = x.T @ (x * (doubts * (1 - doubts))[:, None]) + ridge
        weights -= np.linalg.solve(curvature, x.T @ (doubts - wrong) + ridge @ weights)
    print(f"  {len(x)} boxes, {wrong.mean():.1%} of them wrong")
    return dict(zip(["bias", *names], weights.round(3).tolist(), strict=True))


def store(name: str, cases: Cases) -> None:
    print(name)
    models = json.loads(DOUBT.read_text(encoding="utf-8")) | {name: fit(cases)}
    DOUBT.write_text(json.dumps(models, indent=2) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders of training clips")
    clips = [clip for folder in parser.parse_args().sets for clip in read_set(folder)]
    for name in TRACKERS:  # First, as filling chooses between its passes by these.
        found = in_parallel(tracking_cases, product([name], clips, (False, True)))
        store(name, [case for cases in found for case in cases])
    both = in_parallel(filling_cases, product(TRACKERS, clips, (False, True)))
    store("fill", [case for cases, _ in both for case in cases])
    store("line", [case for _, cases in both for case in cases])


if __name__ == "__main__":
    main()
