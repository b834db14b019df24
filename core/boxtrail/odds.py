"""Chances and their log-odds."""

import math


def logit(chance: float) -> float:
    """Finite at 0 and 1."""
    return math.log((chance + 1e-4) / (1 - chance + 1e-4))


def sigmoid(value: float) -> float:
    return 0.5 + 0.5 * math.tanh(value / 2)
