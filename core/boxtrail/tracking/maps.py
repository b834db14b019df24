"""The fast features: the backbone runs once on a window, and boxes are pooled from its maps."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from boxtrail.tracking.backbone import Backbone
from boxtrail.tracking.features import Encoded, Features, Projection
from boxtrail.tracking.foreground import Foreground
from boxtrail.tracking.settings import FeatureSettings
from boxtrail.video import Picture


class Layout(NamedTuple):
    """For each point pooled from a box: where its map lies among the cells of both maps."""

    start: Tensor  # [points, 1]
    width: Tensor  # [points, 1]
    corners: Tensor  # [points, 4], steps from a cell to its bilinear neighbours


def _cells(maps: Tensor) -> Tensor:
    return maps.permute(0, 2, 3, 1).flatten(0, 2)


class MapFeatures(Features):
    """Without projections to start with, it needs `fit` first."""

    heat_side = 28

    def __init__(
        self, backbone: Backbone, settings: FeatureSettings, projections: Sequence[Projection] = ()
    ) -> None:
        self._backbone, self._settings, self.projections = backbone, settings, [*projections]
        self.points = [bins**2 for bins in settings.bins]
        levels = list(zip(settings.bins, backbone.strides, strict=True))
        points = [
            ((column + 0.5) / bins - 0.5, (row + 0.5) / bins - 0.5, stride)
            for bins, stride in levels
            for row in range(bins)
            for column in range(bins)
        ]
        table = torch.tensor(points, device=backbone.device)
        self._grid, self._strides = table[:, :2] * settings.context, table[:, 2:]
        gains = (-settings.focus * table[:, :2].square().sum(1, keepdim=True)).exp()
        self._gains = gains / gains.square().mean().sqrt()
        self._blurs = [self._blur(*level) for level in levels]
        self._foregrounds: list[Foreground] = []
        self._layouts: dict[int, Layout] = {}

    def fit(self, scenes: Sequence[Picture], boxes: Sequence[Tensor] = ()) -> list[Encoded]:
        maps = [self._maps(scene) for scene in scenes]
        levels = list(zip(*maps, strict=True))
        self.projections = self.projections or list(map(self._principal, levels, self._blurs))
        if self._settings.foreground:
            self._foregrounds = [
                Foreground(torch.cat(list(map(_cells, level))), len(scenes[0]), stride, boxes)
                for level, stride in zip(levels, self._backbone.strides, strict=True)
            ]
        return [self._reduce(pair, scene) for pair, scene in zip(maps, scenes, strict=True)]

    def encode_all(self, windows: Sequence[Picture]) -> list[Encoded]:
        levels = [level.split(1) for level in self._backbone(torch.from_numpy(np.stack(windows)))]
        return list(map(self._reduce, zip(*levels, strict=True), windows))

    def encode(self, window: Picture) -> Encoded:
        return self._reduce(self._maps(window), window)

    def pool(self, encoded: Encoded, boxes: Tensor) -> Tensor:
        """By bilinear sampling."""
        start, width, corners = self._layout(encoded.side)
        points = torch.addcmul(boxes[:, None, :2], self._grid, boxes[:, None, 2:])  # [N, P, 2]
        points = (points + (encoded.side - 1) / 2) / self._strides
        points = torch.minimum(points.clamp_(min=0), width - 1.001)
        cell = points.floor()
        x, y = (points - cell).unbind(-1)
        both = x * y
        weights = torch.stack([1 - x - y + both, x - both, y - both, both], -1) * self._gains
        index = (start + cell[..., :1] + cell[..., 1:] * width + corners).long()
        pooled = F.embedding_bag(
            index.view(-1, 4), encoded.values, per_sample_weights=weights.view(-1, 4), mode="sum"
        ).view(len(boxes), -1)
        if self._settings.normalised:
            lengths = torch.linalg.vector_norm(pooled, dim=1, keepdim=True)
            pooled *= self._settings.length / (lengths + 1e-6)
        return pooled.to(self._backbone.dtype)

    def _maps(self, window: Picture) -> list[Tensor]:
        return self._backbone(torch.from_numpy(window)[None])

    def _reduce(self, maps: Sequence[Tensor], window: Picture) -> Encoded:
        cells: list[Tensor] = []
        for level, (matrix, offset), blur in zip(maps, self.projections, self._blurs, strict=True):
            reduced = torch.addmm(offset, _cells(level), matrix)
            if self._foregrounds:
                strength = self._settings.foreground * self._settings.length
                reduced[:, 0] = self._foregrounds[len(cells)](_cells(level)) * strength
            cells.append(self._smooth(reduced, blur))
        return Encoded(window, torch.cat(cells), maps)

    def _blur(self, bins: int, stride: int) -> Tensor:
        """A matrix that averages each row of cells over the width of a pooling bin."""
        settings = self._settings
        width = settings.target_side * settings.context / bins / stride
        cells = torch.arange(math.ceil(settings.wide_window / stride), device=self._grid.device)
        return ((width + 1) / 2 - (cells - cells[:, None]).abs()).clamp(0, 1) / width

    @staticmethod
    def _smooth(cells: Tensor, blur: Tensor) -> Tensor:
        side = math.isqrt(len(cells))
        blur = blur[:side, :side]
        return (blur @ (blur @ cells.view(side, -1)).view(side, side, -1)).flatten(0, 1)

    def _principal(self, maps: Sequence[Tensor], blur: Tensor) -> Projection:
        """Partly whitened principal components, scaled to give a box its length."""
        cells = torch.cat([self._smooth(_cells(level), blur) for level in maps])
        mean = cells.mean(0)
        covariance = (cells - mean).T @ (cells - mean) / len(cells)
        variances, axes = torch.linalg.eigh(covariance.cpu())  # MPS has no eigh.
        keep = self._settings.channels
        variances, axes = variances[-keep:].clamp(min=1e-6), axes[:, -keep:]
        gains = variances**-self._settings.whitening
        gains /= ((variances * gains**2).mean() * (keep * sum(self.points))).sqrt()
        gains *= self._settings.length
        matrix = (axes * gains).to(cells.device)
        return Projection(matrix, -mean @ matrix)

    def _layout(self, side: int) -> Layout:
        if side not in self._layouts:
            width = (side / self._strides).ceil()
            start = (self._strides != self._backbone.strides[0]) * width[0] ** 2
            zero = torch.zeros_like(width)
            corners = torch.cat([zero, zero + 1, width, width + 1], 1)
            self._layouts[side] = Layout(start, width, corners)
        return self._layouts[side]
