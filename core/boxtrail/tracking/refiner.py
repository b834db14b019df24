"""The refiner: a small network, trained offline, that fits a rough box to its object.

It lays a grid around the box, and matches each cell with the cells around two earlier boxes: a
keyframe's and a recent one. It sees mostly where the matches lie and not what the cells show, so
what it learned from a few dozen objects holds for others.
"""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch import Tensor

from boxtrail.errors import WeightsError
from boxtrail.tracking.backbone import Backbone
from boxtrail.tracking.sampling import shifted
from boxtrail.tracking.trained import metadata_of
from boxtrail.tracking.weights import digest_of, where_to_get

GRID, SPAN = 16, 2.0
"""The grid's side, in cells and in box sides."""
MATCHED, SEEN = 32, 8
"""Of a cell's channels, so many are matched, and so many the network sees as they are."""
CUES = 6
CONVOLUTIONS = ((2 * CUES + SEEN + 2, 32, 1), (32, 48, 2), (48, 48, 1), (48, 64, 2))
"""Inputs, outputs and stride."""
HIDDEN = 128
SHARPNESS = 20.0
EDGE = 8.0
"""How quickly a cell stops counting as the object's, for each box side past its edge."""


class Patch(NamedTuple):
    """The cells of a grid, in batches."""

    looks: Tensor  # [B, MATCHED, cells], of unit length
    plain: Tensor  # [B, SEEN, cells]
    boxes: Tensor  # [B, 4], that the grids were laid around


class Template(NamedTuple):
    looks: Tensor  # [B, MATCHED, cells]
    facts: Tensor  # [B, 6, cells]: 1 on the object, its place in the box times that, its place, 1


class Refiner:
    """Boxes are cx, cy, w, h in their windows."""

    def __init__(
        self, weights: Mapping[str, Tensor], strides: Sequence[int], digest: str = ""
    ) -> None:
        self.weights, self._strides, self.digest = weights, strides, digest
        steps = (torch.arange(GRID, device=weights["out.bias"].device) + 0.5) / GRID - 0.5
        self._places = torch.stack(torch.meshgrid(steps, steps, indexing="xy")).flatten(1) * SPAN

    @classmethod
    def load(cls, file: Path, backbone: Backbone) -> Self:
        if metadata_of(file).get("backbone") != backbone.digest:
            raise WeightsError(
                f"The box refiner was not trained on these {backbone.name} weights. "
                f"{where_to_get()}"
            )
        weights = {name: w.to(backbone.device).float() for name, w in load_file(file).items()}
        for name in (name for name, weight in weights.items() if weight.ndim == 4):
            weights[name] = weights[name].contiguous(memory_format=torch.channels_last)
        return cls(weights, backbone.strides, digest_of(file))

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def sampled(self, maps: Sequence[Tensor], boxes: Tensor, side: int) -> list[Tensor]:
        """Maps [B, C, h, w] of windows to the grids' cells [B, C, cells]."""
        points = torch.addcmul(boxes[:, None, :2], self._places.T, boxes[:, None, 2:])
        return [
            F.grid_sample(
                level,
                ((2 * points + (side - 1 + stride)) / (stride * level.shape[-1]) - 1)[:, None],
                padding_mode="border",
                align_corners=False,
            )[:, :, 0]
            for level, stride in zip(maps, self._strides, strict=True)
        ]

    def embedded(self, levels: Sequence[Tensor]) -> list[Tensor]:
        """Mixes the channels of [B, C, ...]. It may come before `sampled` or after it."""
        return [
            (self.weights[f"map{at}"] @ level.flatten(2)).unflatten(2, level.shape[2:])
            for at, level in enumerate(levels)
        ]

    def patch(self, levels: Sequence[Tensor], boxes: Tensor) -> Patch:
        """From cells that have been sampled and embedded."""
        cells = sum(levels, self.weights["offset"])
        looks, plain = cells.split([MATCHED, SEEN], 1)
        return Patch(looks * looks.square().sum(1, keepdim=True).add(1e-6).rsqrt(), plain, boxes)

    def template(self, patch: Patch, boxes: Tensor) -> Template:
        """The patch's middle, once the object's boxes on it are known."""
        own, boxes = patch.boxes[..., None], boxes[..., None]
        places = (own[:, :2] - boxes[:, :2] + self._places * own[:, 2:]) / boxes[:, 2:]
        inside = ((0.5 - places.abs().amax(1, keepdim=True)) * EDGE + 0.5).clamp(0, 1)
        facts = inside, places * inside, places, torch.ones_like(inside)
        parts = patch.looks, torch.cat(facts, 1)
        return Template(*(x.unflatten(2, (GRID, GRID))[..., 2:-2, 2:-2].flatten(2) for x in parts))

    def __call__(
        self, patch: Patch, templates: Sequence[Template], pairs: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The fitted boxes [B, P, 4], and the logarithms of their offsets' likely errors.

        Each of the `pairs` [P, 2] picks a template for the keyframe, and one for the recent box.
        """
        weights, batch = self.weights, (len(patch.boxes), len(pairs))
        cues = self._cues(patch, templates)[:, pairs].flatten(2, 3)
        own = (x.expand(*batch, -1, -1) for x in (patch.plain[:, None], self._places))
        x = torch.cat([cues, *own], 2).view(math.prod(batch), -1, GRID, GRID)
        x = x.contiguous(memory_format=torch.channels_last)
        for at, (_, _, stride) in enumerate(CONVOLUTIONS):
            x = F.conv2d(x, weights[f"{at}.weight"], weights[f"{at}.bias"], stride, 1).relu_()
        x = F.linear(x.flatten(1), weights["hidden.weight"], weights["hidden.bias"]).relu_()
        x = F.linear(x, weights["out.weight"], weights["out.bias"])
        offsets, errors = x.unflatten(0, batch).split(4, 2)
        return shifted(patch.boxes[:, None], offsets * 0.1), errors - 2.5

    def _cues(self, patch: Patch, templates: Sequence[Template]) -> Tensor:
        """[B, templates, CUES, cells]: if a cell's matches are on the object, where, how good."""
        looks = patch.looks * (SHARPNESS / math.log(2))
        votes = [facts @ (own.mT @ looks).exp2() for own, facts in templates]
        sums, total = torch.stack(votes, 1).split(5, 2)  # [B, templates, facts, cells]
        inside, within, places = (sums / total).split([1, 2, 2], 2)
        likeness = total.log() / SHARPNESS
        moves = (within - self._places * inside) * 8, (places - self._places) * 2
        return torch.cat([inside * 2 - 1, *moves, likeness * 4 - 3], 2)
