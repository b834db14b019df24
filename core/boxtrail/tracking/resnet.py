"""ResNet-18 up to its third stage."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from boxtrail.tracking.layers import TRIAL, Convolution, ImageNetBackbone
from boxtrail.tracking.weights import RESNET


class Block(NamedTuple):
    first: Convolution
    second: Convolution
    shortcut: Convolution | None

    def __call__(self, x: Tensor) -> Tensor:
        residual = self.second(self.first(x).relu_())
        return residual.add_(self.shortcut(x) if self.shortcut else x).relu_()


class ResNet18(ImageNetBackbone):
    name, strides = RESNET, (8, 16)

    def __init__(
        self, state: Mapping[str, Tensor], digest: str, device: torch.device, dtype: torch.dtype
    ) -> None:
        super().__init__(digest, device, dtype)
        self._stem = self._fold(state, "conv1", "bn1", stride=2)
        self._stages = [
            [self._block(state, f"layer{n}.0", stride), self._block(state, f"layer{n}.1", 1)]
            for n, stride in ((1, 1), (2, 2), (3, 2))
        ]
        self(TRIAL)

    def __call__(self, pictures: Tensor) -> list[Tensor]:
        x = F.max_pool2d(self._stem(self._standardised(pictures)), 3, 2, 1).relu_()
        maps = []
        for first, second in self._stages:
            x = second(first(x))
            maps.append(x)
        return [x.float() for x in maps[-len(self.strides) :]]

    def _block(self, state: Mapping[str, Tensor], name: str, stride: int) -> Block:
        shortcut = f"{name}.downsample"
        return Block(
            self._fold(state, f"{name}.conv1", f"{name}.bn1", stride),
            self._fold(state, f"{name}.conv2", f"{name}.bn2", 1),
            self._fold(state, f"{shortcut}.0", f"{shortcut}.1", stride) if stride > 1 else None,
        )
