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
from boxtrail.assist.follow import Step
from boxtrail.assist.line import gap_signs, straight_line
from boxtrail.assist.plan import Leg, gaps
from boxtrail.clips import Clip
from boxtrail.geometry import iou
from boxtrail.tracking.registry import TRACKERS, Choice
from boxtrail.video import Picture
from boxtrail_resources import DOUBT
from clips import read_set
from edited import HIDERS, Edited, degraded
from pool import in_parallel

MAX_FRAMES, TINY = 121, 20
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


def hide_somewhere(
    leg: Leg, pictures: list[Picture], truth: list[Box], dice: random.Random
) -> list[int]:
    """Behind a thing that stands in its way, or else all at once. Returns the hidden frames."""
    hide, start = dice.choice([*HIDERS.values()]), dice.randrange(len(leg.frames))
    place = truth[leg.frames[start]]
    if max(iou(place, truth[leg.origin]), iou(place, truth[leg.frames.stop])) < 0.1:
        covers = dict.fromkeys(leg.frames, place)
    else:
        covers = {f: truth[f] for f in leg.frames[start : start + dice.randint(3, 15)]}
    for frame, cover in covers.items():
        pictures[frame] = hide(pictures[frame], cover)
    return [frame for frame, cover in covers.items() if iou(cover, truth[frame]) > 0.5]


def filling_cases(name: str, clip: Clip, hard: bool) -> dict[str, Cases]:
    """For each model of gaps. In some of the gaps the object is hidden."""
    pictures, truth = footage(clip, hard)
    dice = random.Random(len(truth) + hard)
    keyframes = every(dict(enumerate(truth)), dice.choice([15, 30, 30, 60]))
    annotator = Annotator(Edited.of(pictures), Choice(name), keyframes)
    cases: dict[str, Cases] = {"pass": [], "fill": [], "line": []}
    hidden: list[int] = []
    for leg in gaps(annotator.track):
        for frame, box, signs in zip(leg.frames, straight_line(leg), gap_signs(leg), strict=True):
            cases["line"].append((signs, iou(box, truth[frame]) < 0.5))
        hidden += hide_somewhere(leg, pictures, truth, dice) if dice.random() < 0.25 else []

    def hear(step: Step) -> None:
        if result := step.result:
            wrong = step.frame in hidden or iou(result.box, truth[step.frame]) < 0.5
            cases["pass"].append((signs_of(result), wrong))
        for frame, signs in step.signs.items():
            cases["fill"].append((signs, iou(step.entries[frame].box, truth[frame]) < 0.5))

    annotator.fill(hear)
    return cases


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
        tracked = in_parallel(tracking_cases, product([name], clips, (False, True)))
        store(
            model := Choice(name).load().calibration, [case for cases in tracked for case in cases]
        )
        filled = in_parallel(filling_cases, product([name], clips, (False, True)))
        store(f"{model}_pass", [case for cases in filled for case in cases["pass"]])
    filled = in_parallel(filling_cases, product(TRACKERS, clips, (False, True)))
    for model in ("fill", "line"):
        store(model, [case for cases in filled for case in cases[model]])


if __name__ == "__main__":
    main()
