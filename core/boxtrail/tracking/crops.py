"""The papers' features: the backbone runs on a crop of each box."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from boxtrail.tracking.backbone import Backbone
from boxtrail.tracking.features import Encoded, Features, Projection
from boxtrail.tracking.settings import FeatureSettings
from boxtrail.tracking.windows import MEAN_COLOUR
from boxtrail.video import Picture

BINS = 3
"""VGG-M's conv3 has this side on a 107-pixel crop. Other maps are averaged down to it."""
PIXELS_AT_ONCE = 2**19


class CropFeatures(Features):
    heat_side = 12

    def __init__(
        self, backbone: Backbone, settings: FeatureSettings, projections: Sequence[Projection] = ()
    ) -> None:
        self._backbone, self._settings, device = backbone, settings, backbone.device
        self._mean = torch.tensor(MEAN_COLOUR, device=device)
        steps = (torch.arange(settings.crop, device=device) + 0.5) / settings.crop - 0.5
        self._grid = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1) * settings.context
        channels = backbone(self._mean.expand(1, settings.crop, settings.crop, 3))[-1].shape[1]
        same = torch.eye(channels, device=device), torch.zeros(channels, device=device)
        self.projections, self.points = [*projections] or [Projection(*same)], [BINS**2]
        # The published rates are for VGG-M's own features on its own crops.
        self._as_published = backbone.name == "VGG-M" and settings.crop == 107

    def encode(self, window: Picture) -> Encoded:
        pixels = torch.from_numpy(window).to(self._mean.device) - self._mean
        return Encoded(window, pixels.permute(2, 0, 1)[None].contiguous())

    def pool(self, encoded: Encoded, boxes: Tensor) -> Tensor:
        chunks = boxes.split(PIXELS_AT_ONCE // self._settings.crop**2)
        x = torch.cat([self._look(encoded, chunk) for chunk in chunks])  # [N, points, channels]
        if not self._as_published:
            x = F.normalize(x.flatten(1)).view(x.shape) * self._settings.length
        [(matrix, offset)] = self.projections
        return (x @ matrix + offset).flatten(1).to(self._backbone.dtype)

    def _look(self, encoded: Encoded, boxes: Tensor) -> Tensor:
        points = boxes[:, None, None, :2] + self._grid * boxes[:, None, None, 2:]
        grid = points.flatten(0, 1)[None] * (2 / encoded.side)
        crops = F.grid_sample(encoded.values, grid, align_corners=False)[0].permute(1, 2, 0)
        crops = (crops + self._mean).contiguous().view(*points.shape[:3], 3)
        return F.adaptive_avg_pool2d(self._backbone(crops)[-1], BINS).flatten(2).mT
