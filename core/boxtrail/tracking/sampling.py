"""Random boxes around a box. Boxes here are rows of cx, cy, w, h.

An offset is a shift in units of the box's own width and height, and the logarithms of two size
ratios. Overlap depends on the offset alone, so offsets are sorted into positives and negatives
once, and no draw comes up short, however small the object is or wherever it lies.
"""

import torch
from torch import Tensor

BANK = 8192
POSITIVE_IOU = 0.7
REGRESSION_IOU = 0.55


def overlap(boxes: Tensor, box: Tensor) -> Tensor:
    """IoU of boxes [N, 4] with one box [4]."""
    reach = (boxes[:, 2:] + box[2:]) / 2 - (boxes[:, :2] - box[:2]).abs()
    common = torch.minimum(reach, torch.minimum(boxes[:, 2:], box[2:])).clamp_(min=0).prod(1)
    return common / (boxes[:, 2:].prod(1) + box[2:].prod() - common)


def shifted(boxes: Tensor, offsets: Tensor) -> Tensor:
    sizes = boxes[..., 2:]
    centres = torch.addcmul(boxes[..., :2], offsets[..., :2], sizes)
    return torch.cat([centres, sizes * offsets[..., 2:].exp()], -1)


def offsets_to(boxes: Tensor, box: Tensor) -> Tensor:
    """The offsets that shift each of `boxes` onto `box`."""
    sizes = boxes[:, 2:]
    return torch.cat([(box[:2] - boxes[:, :2]) / sizes, (box[2:] / sizes).log()], 1)


class Sampler:
    """The source of all of one run's randomness on the device."""

    def __init__(self, device: torch.device, seed: int, negative_iou: float) -> None:
        self.device, self._negative_iou = device, negative_iou
        self._generator = torch.Generator(device).manual_seed(seed)
        unit = torch.tensor([0.0, 0.0, 1.0, 1.0], device=device)

        def bank(shift: float, scale: float, aspect: float, low: float, high: float) -> Tensor:
            offsets = self.offsets(BANK, shift, scale, aspect)
            iou = overlap(shifted(unit, offsets), unit)
            return offsets[(low <= iou) & (iou <= high)]

        self._positives = bank(0.05, 0.05, 0.03, POSITIVE_IOU, 1)
        self._near_misses = bank(0.12, 0.15, 0.1, REGRESSION_IOU, 1)
        neighbours = bank(0.6, 0.15, 0.05, 0, negative_iou)
        wrong_sizes = bank(0.15, 0.45, 0.25, 0.12, negative_iou)
        self._negatives = torch.cat([neighbours, wrong_sizes])

    def normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self._generator, device=self.device)

    def uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self._generator, device=self.device)

    def choose(self, rows: Tensor, count: int) -> Tensor:
        index = torch.randint(len(rows), (count,), generator=self._generator, device=self.device)
        return rows.index_select(0, index)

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

    def negatives(self, box: Tensor, count: int, side: int) -> Tensor:
        """Boxes near the object and, for up to a third of them, anywhere in its window."""
        boxes = shifted(box, self.choose(self._negatives, count))
        far = self.anywhere(box, count // 3, side)
        clear = overlap(far, box) <= self._negative_iou
        boxes[: len(far)] = torch.where(clear[:, None], far, boxes[: len(far)])
        return boxes

    def anywhere(self, box: Tensor, count: int, side: int) -> Tensor:
        """Boxes of the object's size, spread evenly over a window."""
        centres = (self.uniform(count, 2) - 0.5) * (side - box[2:] / 2)
        return torch.cat([centres, box[2:].expand(count, 2)], 1)
