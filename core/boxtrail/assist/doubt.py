"""Doubt: the chance that a machine box overlaps the object by less than half.

Each kind of box has a logistic model of a few signs. benchmarks/calibrate.py fits the weights.
"""

import json
import math
from collections.abc import Mapping
from functools import cache

from boxtrail.odds import logit, sigmoid
from boxtrail.tracking.interface import Result
from boxtrail_resources import DOUBT

LOST, FOUND = 0.75, 0.6
"""In plain tracking, the object is lost at a doubt over the first, until it is under the second:
a tracker soon gets used to whatever it has gone off with."""
Signs = Mapping[str, float]
"""What is known about a box, by name."""


@cache
def models() -> dict[str, Signs]:
    """Each sign's weight, and a `bias`."""
    return dict(json.loads(DOUBT.read_text(encoding="utf-8")))


def doubt_from(model: str, signs: Signs) -> float:
    weights = models()[model]
    total = weights["bias"] + sum(weights.get(name, 0) * value for name, value in signs.items())
    return sigmoid(total)


def signs_of(result: Result) -> Signs:
    """What one pass knows of its own box."""
    return {
        "score": logit(result.confidence),
        "branch_spread": max(result.branch_scores) - min(result.branch_scores),
        "likeness": math.log(result.likeness),
        "resemblance": result.resemblance,
        "misfit": math.log(result.misfit) if result.misfit else 0.0,
    }
