"""MobileNetV2 as far as its eleventh block.

Its maps are taken inside the blocks. The narrow ones between them track worse.
"""

import warnings
from collections.abc import Mapping
from typing import NamedTuple, Self

import torch
from torch import Tensor

from boxtrail.tracking.layers import TRIAL, Convolution, ImageNetBackbone
from boxtrail.tracking.weights import MOBILENET

STAGES = ((2, 2), (3, 2), (4, 2), (1, 1))
"""How many blocks of each stage are used, and its stride."""
SHALLOW = 4
"""The last block at stride 8."""


class Mix(NamedTuple):
    """A 1×1 convolution as a matrix product on cells [count, channels], which is the quicker."""

    bias: Tensor
    matrix: Tensor

    @classmethod
    def of(cls, convolution: Convolution) -> Self:
        return cls(convolution.bias, convolution.weight.flatten(1).T.contiguous())

    def __call__(self, cells: Tensor) -> Tensor:
        return torch.addmm(self.bias, cells, self.matrix)


class MobileNetV2(ImageNetBackbone):
    name, strides = MOBILENET, (8, 16)

    def __init__(self, state: Mapping[str, Tensor], digest: str, device: torch.device) -> None:
        super().__init__(digest, device, torch.float32)  # What the refiner was trained on.
        self._stem = self._fold(state, "conv_stem", "bn1", 2)
        self._first = self._fold(state, "blocks.0.0.conv_dw", "blocks.0.0.bn1", 1)
        # A step runs from one block's wide map to the next one's.
        narrow = self._fold(state, "blocks.0.0.conv_pw", "blocks.0.0.bn2", 1)
        self._steps: list[tuple[Mix, Mix, Convolution]] = []
        for stage, (blocks, stride) in enumerate(STAGES, 1):
            for block in range(blocks):
                name = f"blocks.{stage}.{block}"
                widen = self._fold(state, f"{name}.conv_pw", f"{name}.bn1", 1)
                blend = self._fold(state, f"{name}.conv_dw", f"{name}.bn2", 1 if block else stride)
                self._steps.append((Mix.of(narrow), Mix.of(widen), blend))
                narrow = self._fold(state, f"{name}.conv_pwl", f"{name}.bn3", 1)
        # A trace runs without Python's interpreter lock, so another lane can work meanwhile.
        with warnings.catch_warnings(action="ignore"):  # Of the channel counts, which are fixed.
            self._traced = torch.jit.trace(lambda x: self.maps_of(x), TRIAL, check_trace=False)

    def __call__(self, pictures: Tensor) -> list[Tensor]:
        # Optimised, it would plan anew for each window's size.
        with torch.jit.optimized_execution(False):  # type: ignore[attr-defined]
            return list(self._traced(pictures))

    def maps_of(self, pictures: Tensor) -> tuple[Tensor, ...]:
        wide = self._first(self._stem(self._standardised(pictures)).clamp_(0, 6)).clamp_(0, 6)
        before, maps = pictures, []
        for at, (narrow, widen, blend) in enumerate(self._steps):
            count, channels, rows, columns = wide.shape
            cells = narrow(wide.permute(0, 2, 3, 1).reshape(-1, channels))
            before = cells.add_(before) if cells.shape == before.shape else cells
            wide = widen(before).clamp_(0, 6).view(count, rows, columns, -1).permute(0, 3, 1, 2)
            wide = blend(wide).clamp_(0, 6)
            maps += [wide] * (at == SHALLOW)
        return *maps, wide
