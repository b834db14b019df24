"""The frozen network that turns pixels into feature maps."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import torch
from torch import Tensor


@dataclass
class Backbone(ABC):
    """Holds no state but its weights, so any number of trackers share one."""

    name: ClassVar[str]
    strides: ClassVar[tuple[int, ...]]
    """Of maps that cover a window from edge to edge; none if only crops can be used."""

    digest: str
    """The SHA-256 of its weights file."""
    device: torch.device
    dtype: torch.dtype

    @abstractmethod
    def __call__(self, pictures: Tensor) -> list[Tensor]:
        """RGB from 0 to 255 [N, H, W, 3] to float32 maps [N, C, h, w], the deepest last."""

    def __deepcopy__(self, memo: object) -> Self:
        return self
