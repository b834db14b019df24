"""Random boxes around a box. Boxes here are rows of cx, cy, w, h.

An offset is a shift in units of the box's own width and height, and the logarithms of two size
ratios. Overlap depends on the offset alone, so offsets are sorted into positives and negatives
once, and no draw comes up short, however small the object is or wherever it lies.
"""

import math

import torch
from torch import Tensor

from boxtrail.tracking.settings import Settings

BANK = 8192
GOLDEN_ANGLE = math.pi * (3 - 5**0.5)
CENTROID_IOU = (0.2, 0.6)


def overlap(boxes: Tensor, box: Tensor) -> Tensor:
    """IoU of boxes [N, 4] with one box [4], or with one each."""
    sizes, size = boxes[:, 2:], box[..., 2:]
    reach = (sizes + size) / 2 - (boxes[:, :2] - box[..., :2]).abs()
    common = torch.minimum(reach, torch.minimum(sizes, size)).clamp(min=0).prod(1)
    return common / (sizes.prod(1) + size.prod(-1) - common)


def shifted(boxes: Tensor, offsets: Tensor) -> Tensor:
    sizes = boxes[..., 2:]
    centres = torch.addcmul(boxes[..., :2], offsets[..., :2], sizes)
    return torch.cat([centres, sizes * offsets[..., 2:].exp()], -1)


def offsets_to(boxes: Tensor, box: Tensor) -> Tensor:
    """The offsets that shift each of `boxes` onto `box`."""
    sizes = boxes[:, 2:]
    return torch.cat([(box[..., :2] - boxes[:, :2]) / sizes, (box[..., 2:] / sizes).log()], 1)


def lattice(box: Tensor, side: int, steps: int) -> Tensor:
    """Boxes of this one's size on a square grid over a window, row by row."""
    places = ((torch.arange(steps, device=box.device) + 0.5) / steps - 0.5) * side
    centres = torch.cartesian_prod(places, places).flip(1)
    return torch.cat([centres, box[2:].expand(len(centres), 2)], 1)


class Sampler:
    """The source of all of one run's randomness on the device."""

    def __init__(self, device: torch.device, seed: int, settings: Settings) -> None:
        self.device, self._reach = device, settings.negative_reach
        self._generator = torch.Generator(device).manual_seed(seed)
        unit = torch.tensor([0.0, 0.0, 1.0, 1.0], device=device)

        def between(offsets: Tensor, low: float, high: float) -> Tensor:
            iou = overlap(shifted(unit, offsets), unit)
            return offsets[(low <= iou) & (iou <= high)]

        tight = (1 - settings.positive_iou) / 6
        positives = self.offsets(BANK, tight, tight, 0.6 * tight)
        self._positives = between(positives, settings.positive_iou, 1)
        self._near_misses = between(self.offsets(BANK, 0.12, 0.15, 0.1), settings.near_miss_iou, 1)
        neighbours = self.offsets(BANK, 0.6, 0.15, 0.05)
        if self._reach:
            neighbours = neighbours[neighbours[:, :2].abs().amax(1) <= self._reach]
        wrong = torch.cat([neighbours, between(self.offsets(BANK, 0.15, 0.45, 0.25), 0.12, 1)])
        limits = {settings.negative_iou, settings.keyframe_negative_iou}
        self._negatives = {limit: between(wrong, 0, limit) for limit in limits}
        self._off_centre = between(wrong, *CENTROID_IOU)

    def reseed(self, seed: int) -> None:
        self._generator.manual_seed(seed)

    def normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self._generator, device=self.device)

    def uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self._generator, device=self.device)

    def thinned(self, values: Tensor, share: float) -> Tensor:
        """Dropout."""
        return values * (self.uniform(*values.shape) >= share) / (1 - share)

    def rows(self, among: int, count: int) -> Tensor:
        return torch.randint(among, (count,), generator=self._generator, device=self.device)

    def choose(self, rows: Tensor, count: int) -> Tensor:
        return rows.index_select(0, self.rows(len(rows), count))

    def offsets(self, count: int, shift: float, scale: float, aspect: float) -> Tensor:
        """Gaussian offsets [count, 4] with these standard deviations."""
        x, y, size, shape = self.normal(4, count)
        size, shape = size * scale, shape * aspect
        return torch.stack([x * shift, y * shift, size + shape, size - shape], 1)

    def positives(self, box: Tensor, count: int) -> Tensor:
        return shifted(box, self.choose(self._positives, count))

    def near_misses(self, box: Tensor, count: int) -> Tensor:
        """Boxes for the regressor to mend."""
        return shifted(box, self.choose(self._near_misses, count))

    def off_centre(self, box: Tensor, count: int) -> Tensor:
        """CD-CNN's offline negatives. Each holds part of the object, so none is a whole other."""
        return shifted(box, self.choose(self._off_centre, count))

    def negatives(self, box: Tensor, count: int, side: int, max_iou: float) -> Tensor:
        """Boxes near the object and, for up to a third of them, anywhere in its window."""
        boxes = shifted(box, self.choose(self._negatives[max_iou], count))
        if self._reach:
            return boxes
        far = self.anywhere(box, count // 3, side)
        clear = overlap(far, box) <= max_iou
        boxes[: len(far)] = torch.where(clear[:, None], far, boxes[: len(far)])
        return boxes

    def spiral(self, box: Tensor, count: int, radius: float, power: float) -> Tensor:
        """The box, and others around it like a sunflower's seeds. Random ones leave holes."""
        steps = torch.arange(count, device=self.device)
        angles = steps * GOLDEN_ANGLE + self.uniform(1) * math.tau
        shifts = torch.view_as_real(torch.polar((steps / count) ** power * radius, angles))
        return torch.cat([box[:2] + shifts, box[2:].expand(count, 2)], 1)

    def anywhere(self, box: Tensor, count: int, side: int) -> Tensor:
        """Boxes of the object's size, spread evenly over a window."""
        centres = (self.uniform(count, 2) - 0.5) * (side - box[2:] / 2)
        return torch.cat([centres, box[2:].expand(count, 2)], 1)
