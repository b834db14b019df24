"""The training samples that a tracker keeps."""

import copy
from collections.abc import Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor

from boxtrail.tracking.sampling import Sampler
from boxtrail.video import Picture


class Samples(NamedTuple):
    features: Tensor
    boxes: Tensor
    windows: list[Picture]  # one for each box


class Memory:
    """One class of samples, a row each: the keyframes', then a ring of the latest frames'."""

    def __init__(self, lasting: Sequence[Samples], each: int, frames: int, share: float) -> None:
        """`each` rows come from each of `frames` frames; `share` is the keyframes' in a draw."""
        self._each, self._frames, self._share, self.added = each, frames, share, 0
        self._windows = [window for part in lasting for window in part.windows]
        self._lasting = len(self._windows)
        self.features, self._boxes = (
            torch.cat([*parts, parts[0].new_empty(each * frames, parts[0].shape[1])])
            for parts in ([p.features for p in lasting], [p.boxes for p in lasting])
        )

    def add(self, samples: Samples) -> None:
        """Replace the oldest frame's samples."""
        start = self._lasting + self.added % self._frames * self._each
        rows = slice(start, start + self._each)
        self.features[rows], self._boxes[rows] = samples.features, samples.boxes
        self._windows[rows] = samples.windows
        self.added += 1

    def draw(self, sampler: Sampler, count: int) -> Tensor:
        """Random rows."""
        filled = min(self.added, self._frames) * self._each
        if self._share:
            recent = min(count - round(count * self._share), self.added * self._each)
        else:
            recent = count - count * (self.added < self._frames) // (self.added + 1)
        lasting = sampler.rows(self._lasting, count - recent)
        if not recent:
            return lasting
        return torch.cat([lasting, self._lasting + sampler.rows(filled, recent)])

    def lasting(self, sampler: Sampler, count: int) -> Samples:
        """Some of the keyframes' samples."""
        rows = sampler.rows(self._lasting, count)
        windows = [self._windows[row] for row in rows.tolist()]
        return Samples(self.features[rows], self._boxes[rows], windows)

    def sources(self, rows: Tensor) -> list[tuple[Picture, list[float]]]:
        """The window and the box that each row came from."""
        boxes = self._boxes[rows].tolist()
        return [(self._windows[row], box) for row, box in zip(rows.tolist(), boxes, strict=True)]

    def __deepcopy__(self, memo: object) -> Self:
        twin = copy.copy(self)  # Windows never change, so forks share them.
        twin.features, twin._boxes = self.features.clone(), self._boxes.clone()
        twin._windows = [*self._windows]
        return twin
