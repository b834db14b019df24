"""A map of where the object is, cell by cell, whatever its pose.

A box's features list each channel at each place of a grid, so a model learns a layout. This one
extra channel still finds an object that has turned or folded, and tells it from the scenery that
shared its box.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

RIDGE = 0.3


def _weights(side: int, stride: int, box: Tensor) -> Tensor:
    """[2, cells]: how surely each cell is on the object, and how much it counts as its ground."""
    places = torch.arange(0, side, stride, device=box.device) - (side - 1) / 2
    x, y = (2 * places.abs() / box[2])[None], (2 * places.abs() / box[3])[:, None]
    away = torch.maximum(x, y)
    return torch.stack(
        [(1.1 - x**2 - y**2).clamp(0, 1), (away > 1.05) * (-away / 2).exp()]
    ).flatten(1)


class Foreground:
    def __init__(self, cells: Tensor, side: int, stride: int, boxes: Sequence[Tensor]) -> None:
        """A ridge fit to the cells [N, channels] of windows that are centred on these boxes."""
        weights = torch.cat([_weights(side, stride, box) for box in boxes], 1)
        inside, outside = weights / weights.sum(1, keepdim=True)
        cells = F.pad(cells, (0, 1), value=1.0)
        gram = cells.T @ (cells * (inside + outside)[:, None])
        gram.diagonal().add_(gram.diagonal()[:-1].mean() * RIDGE + 1e-6)
        self._fit = torch.linalg.solve(gram.cpu(), (cells.T @ (inside - outside)).cpu()).to(gram)

    def __call__(self, cells: Tensor) -> Tensor:
        """From -1 on the ground to 1 on the object."""
        return torch.clamp(cells @ self._fit[:-1] + self._fit[-1], -1, 1)
