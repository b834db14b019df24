"""What the ImageNet backbones are made of."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from boxtrail.tracking.backbone import Backbone
from boxtrail.tracking.windows import MEAN_COLOUR

COLOUR_SPREAD = (58.395, 57.12, 57.375)
TRIAL = torch.zeros(1, 32, 32, 3, dtype=torch.uint8)
"""A new backbone is run on this. The shapes in another network's file clash."""


class Convolution(NamedTuple):
    weight: Tensor
    bias: Tensor
    stride: int

    def __call__(self, x: Tensor) -> Tensor:
        _, inputs, side, _ = self.weight.shape
        groups = len(self.weight) if inputs == 1 else 1
        return F.conv2d(x, self.weight, self.bias, self.stride, side // 2, 1, groups)


class ImageNetBackbone(Backbone):
    def __init__(self, digest: str, device: torch.device, dtype: torch.dtype) -> None:
        super().__init__(digest, device, dtype)
        self._colours = torch.tensor([MEAN_COLOUR, COLOUR_SPREAD], device=device)

    def _standardised(self, pictures: Tensor) -> Tensor:
        """By whole rows, which is several times as quick as by pixels."""
        mean, spread = self._colours.repeat(1, pictures.shape[2])
        rows = pictures.to(self.device).flatten(2).to(torch.float32, copy=True)
        return rows.sub_(mean).div_(spread).view(pictures.shape).permute(0, 3, 1, 2).to(self.dtype)

    def _fold(self, state: Mapping[str, Tensor], conv: str, norm: str, stride: int) -> Convolution:
        """A convolution with the batch norm after it folded in."""
        gain = state[f"{norm}.weight"] / (state[f"{norm}.running_var"] + 1e-5).sqrt()
        weight = state[f"{conv}.weight"] * gain.view(-1, 1, 1, 1)
        bias = state[f"{norm}.bias"] - state[f"{norm}.running_mean"] * gain
        return Convolution(
            weight.to(self.device, self.dtype, memory_format=torch.channels_last),
            bias.to(self.device, self.dtype),
            stride,
        )
