"""VGG-M's conv1 to conv3, as BranchOut and MDNet use them."""

from collections.abc import Mapping

import torch
import torch.nn.functional as F
from torch import Tensor

from boxtrail.tracking.backbone import Backbone

SHAPES = ((96, 3, 7, 7), (256, 96, 5, 5), (512, 256, 3, 3))


class VggM(Backbone):
    name, strides = "VGG-M", ()

    def __init__(
        self, state: Mapping[str, Tensor], digest: str, device: torch.device, dtype: torch.dtype
    ) -> None:
        super().__init__(digest, device, dtype)
        self._layers = [
            (
                state[f"conv{n}.weight"].reshape(shape).to(device, dtype),
                state[f"conv{n}.bias"].reshape(shape[0]).to(device, dtype),
            )
            for n, shape in enumerate(SHAPES, 1)
        ]

    def __call__(self, pictures: Tensor) -> list[Tensor]:
        x = pictures.to(self.device).permute(0, 3, 1, 2) - 128.0
        for weight, bias in self._layers[:2]:
            x = F.conv2d(x.to(self.dtype), weight, bias, stride=2).relu_().float()
            x = F.max_pool2d(F.local_response_norm(x, 5, alpha=5e-4, beta=0.75, k=2), 3, 2)
        return [F.conv2d(x.to(self.dtype), *self._layers[2]).relu_().float()]
