"""How much a box looks like the object. Unlike a score, that neither saturates nor is relearned."""

import torch
import torch.nn.functional as F
from torch import Tensor

RATE, QUICK_RATE = 0.05, 0.5
FLOOR = 0.05


class Likeness:
    def __init__(self, start: Tensor, keyframes: Tensor) -> None:
        """Features [N, length] of the box that tracking starts from, and of the true boxes."""
        self._look, self._usual = direction_of(start), 0.0
        self.latest = self._look
        """The direction of the last few boxes' features."""
        self._keyframes = F.normalize(keyframes.float(), dim=1)

    def cosines(self, direction: Tensor) -> Tensor:
        """With the object's recent look, and with the keyframe that is most alike."""
        recent = direction @ _unit(self._look)
        return torch.stack([recent, (self._keyframes @ direction).max()])

    def relative(self, cosine: float) -> float:
        """Of the first cosine: about 1 while the object changes no more than it usually does."""
        cosine = max(cosine, FLOOR)
        return cosine / (self._usual or max(0.9 * cosine, 0.6))

    def follow(self, direction: Tensor, rate: float = QUICK_RATE) -> None:
        self.latest = _unit(torch.lerp(self.latest, direction, rate))

    def take(self, direction: Tensor, cosine: float) -> None:
        usual = max(cosine, FLOOR) / self.relative(cosine)
        self._usual = usual + RATE * (max(cosine, FLOOR) - usual)
        self._look = torch.lerp(self._look, direction, RATE)


def direction_of(features: Tensor) -> Tensor:
    """Of the mean of boxes' features [N, length]."""
    return _unit(features.sum(0, dtype=torch.float32))


def _unit(vector: Tensor) -> Tensor:
    return vector.div(torch.linalg.vector_norm(vector).add_(1e-12))
