"""How much a box looks like the object has lately. Unlike a score, it does not saturate."""

import torch
import torch.nn.functional as F
from torch import Tensor

RATE = 0.05
FLOOR = 0.05


class Likeness:
    def __init__(self, features: Tensor) -> None:
        """`features` [N, length] are of boxes on the object."""
        self._look, self._usual = _direction(features), 0.0

    def cosine(self, features: Tensor) -> Tensor:
        return (_direction(features) @ F.normalize(self._look, dim=0))[None]

    def relative(self, cosine: float) -> float:
        """About 1 while the object changes no more than it usually does."""
        cosine = max(cosine, FLOOR)
        return cosine / (self._usual or max(0.9 * cosine, 0.6))

    def take(self, features: Tensor, cosine: float) -> None:
        usual = max(cosine, FLOOR) / self.relative(cosine)
        self._usual = usual + RATE * (max(cosine, FLOOR) - usual)
        self._look = torch.lerp(self._look, _direction(features), RATE)


def _direction(features: Tensor) -> Tensor:
    return F.normalize(features.float().mean(0), dim=0)
