"""ResNet-18 up to its third stage, with batch norm folded in."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from boxtrail.tracking.backbone import Backbone
from boxtrail.tracking.windows import MEAN_COLOUR

COLOUR_SPREAD = (58.395, 57.12, 57.375)


class Convolution(NamedTuple):
    weight: Tensor
    bias: Tensor
    stride: int

    def __call__(self, x: Tensor) -> Tensor:
        return F.conv2d(x, self.weight, self.bias, self.stride, self.weight.shape[-1] // 2)


class Block(NamedTuple):
    first: Convolution
    second: Convolution
    shortcut: Convolution | None

    def __call__(self, x: Tensor) -> Tensor:
        residual = self.second(self.first(x).relu_())
        return residual.add_(self.shortcut(x) if self.shortcut else x).relu_()


class ResNet18(Backbone):
    name, strides = "ResNet-18", (8, 16)

    def __init__(
        self, state: Mapping[str, Tensor], digest: str, device: torch.device, dtype: torch.dtype
    ) -> None:
        super().__init__(digest, device, dtype)
        self._mean = torch.tensor(MEAN_COLOUR, device=device).view(3, 1, 1)
        self._spread = torch.tensor(COLOUR_SPREAD, device=device).view(3, 1, 1)
        self._stem = self._fold(state, "conv1", "bn1", stride=2)
        self._stages = [
            [self._block(state, f"layer{n}.0", stride), self._block(state, f"layer{n}.1", 1)]
            for n, stride in ((1, 1), (2, 2), (3, 2))
        ]
        self(torch.zeros(1, 32, 32, 3, dtype=torch.uint8))  # Another ResNet's shapes clash.

    def __call__(self, pictures: Tensor) -> list[Tensor]:
        x = (pictures.to(self.device).permute(0, 3, 1, 2) - self._mean) / self._spread
        x = F.max_pool2d(self._stem(x.to(self.dtype)), 3, 2, 1).relu_()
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

    def _fold(self, state: Mapping[str, Tensor], conv: str, norm: str, stride: int) -> Convolution:
        gain = state[f"{norm}.weight"] / (state[f"{norm}.running_var"] + 1e-5).sqrt()
        weight = state[f"{conv}.weight"] * gain.view(-1, 1, 1, 1)
        bias = state[f"{norm}.bias"] - state[f"{norm}.running_mean"] * gain
        return Convolution(
            weight.to(self.device, self.dtype, memory_format=torch.channels_last),
            bias.to(self.device, self.dtype),
            stride,
        )
