"""MobileNetV2 as far as its eleventh block.

Its maps are taken inside the blocks. The narrow ones between them track worse.
"""

from collections.abc import Mapping

import torch
from torch import Tensor

from boxtrail.tracking.layers import ImageNetBackbone
from boxtrail.tracking.weights import MOBILENET

STAGES = ((2, 2), (3, 2), (4, 2), (1, 1))
"""How many blocks of each stage are used, and its stride."""
SHALLOW = 4
"""The last block at stride 8."""


class MobileNetV2(ImageNetBackbone):
    name, strides = MOBILENET, (8, 16)

    def __init__(self, state: Mapping[str, Tensor], digest: str, device: torch.device) -> None:
        super().__init__(digest, device, torch.float32)  # What the refiner was trained on.
        self._stem = [
            self._fold(state, "conv_stem", "bn1", 2),
            self._fold(state, "blocks.0.0.conv_dw", "blocks.0.0.bn1", 1),
            self._fold(state, "blocks.0.0.conv_pw", "blocks.0.0.bn2", 1),
        ]
        self._blocks = [
            (
                self._fold(state, f"{name}.conv_pw", f"{name}.bn1", 1),
                self._fold(state, f"{name}.conv_dw", f"{name}.bn2", 1 if block else stride),
                self._fold(state, f"{name}.conv_pwl", f"{name}.bn3", 1),
            )
            for stage, (blocks, stride) in enumerate(STAGES, 1)
            for block in range(blocks)
            for name in [f"blocks.{stage}.{block}"]
        ]
        self._try_out()

    def __call__(self, pictures: Tensor) -> list[Tensor]:
        x, maps = self._standardised(pictures), []
        for at, (widen, blend, narrow) in enumerate([self._stem, *self._blocks], -1):
            wide = blend(widen(x).clamp_(0, 6)).clamp_(0, 6)
            if at in (SHALLOW, len(self._blocks) - 1):
                maps.append(wide.float())
            if len(maps) < len(self.strides):
                y = narrow(wide)
                x = y.add_(x) if y.shape == x.shape else y
        return maps
