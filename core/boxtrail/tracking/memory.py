"""The training samples that a tracker keeps."""

import torch
from torch import Tensor

from boxtrail.tracking.sampling import Sampler


class Memory:
    """One class of samples: the keyframes' for good, and those of the latest tracked frames."""

    def __init__(self, lasting: Tensor, capacity: int, lasting_share: float) -> None:
        self._lasting, self._lasting_share = lasting, lasting_share
        self._recent = lasting.new_empty(capacity, lasting.shape[1])
        self._added = 0

    def add(self, samples: Tensor) -> None:
        """Replace the oldest frame's samples; the capacity is a multiple of a frame's."""
        start = self._added % len(self._recent)
        self._recent[start : start + len(samples)] = samples
        self._added += len(samples)

    def draw(self, sampler: Sampler, count: int) -> Tensor:
        recent = min(count - round(count * self._lasting_share), self._added)
        lasting = sampler.choose(self._lasting, count - recent)
        if not recent:
            return lasting
        return torch.cat([lasting, sampler.choose(self._recent[: self._added], recent)])
