"""How much a box looks like the object. Unlike a score, that neither saturates nor is relearned."""

import torch
import torch.nn.functional as F
from torch import Tensor

RATE, QUICK_RATE = 0.05, 0.5
FLOOR = 0.05


class Likeness:
    def __init__(self, start: Tensor, keyframes: Tensor) -> None:
        """Features [N, length] of the box that tracking starts from, and of the true boxes."""
        self._look, self._usual = _direction(start), 0.0
        self.latest = self._look
        """The direction of the last few boxes' features."""
        self._keyframes = F.normalize(keyframes.float(), dim=1)

    def cosines(self, features: Tensor) -> Tensor:
        """With the object's recent look, and with the keyframe that is most alike."""
        direction = _direction(features)
        recent = direction @ F.normalize(self._look, dim=0)
        return torch.stack([recent, (self._keyframes @ direction).max()])

    def relative(self, cosine: float) -> float:
        """Of the first cosine: about 1 while the object changes no more than it usually does."""
        cosine = max(cosine, FLOOR)
        return cosine / (self._usual or max(0.9 * cosine, 0.6))

    def follow(self, features: Tensor, rate: float = QUICK_RATE) -> None:
        self.latest = F.normalize(torch.lerp(self.latest, _direction(features), rate), dim=0)

    def take(self, features: Tensor, cosine: float) -> None:
        usual = max(cosine, FLOOR) / self.relative(cosine)
        self._usual = usual + RATE * (max(cosine, FLOOR) - usual)
        self._look = torch.lerp(self._look, _direction(features), RATE)


def _direction(features: Tensor) -> Tensor:
    return F.normalize(features.float().mean(0), dim=0)
