"""What the refiner's training minimises. benchmarks/train_refiner.py runs it."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from boxtrail.clips import Clip
from boxtrail.tracking import refiner
from boxtrail.tracking.backbone import Backbone
from boxtrail.tracking.features import Projection
from boxtrail.tracking.refiner import Patch, Refiner
from boxtrail.tracking.sampling import Sampler, offsets_to, overlap, shifted
from boxtrail.training.episodes import NEARBY, SIDE, TIMES, Episodes
from boxtrail.training.loop import Loss
from boxtrail.training.recipes import Recipe
from boxtrail.video.base import Progress

CHANNELS = (64, 96)
"""The maps are stored as this many principal components."""
BLIND = 0.3
"""On this share of samples the network gets the matches alone."""


def _principal(maps: Tensor, keep: int) -> Projection:
    cells = maps.permute(0, 2, 3, 1).flatten(0, 2).cpu()
    variances, axes = (part[..., -keep:] for part in torch.linalg.eigh(cells.T.cov()))
    gains = variances**-0.35
    matrix = axes * gains / (variances * gains**2).mean().sqrt()
    return Projection(matrix.to(maps), (-cells.mean(0) @ matrix).to(maps))


def _random_weights(sampler: Sampler) -> dict[str, Tensor]:
    shapes: dict[str, tuple[int, ...]] = {
        str(at): (outputs, inputs, 3, 3)
        for at, (inputs, outputs, _) in enumerate(refiner.CONVOLUTIONS)
    }
    cells = (refiner.GRID // math.prod(stride for *_, stride in refiner.CONVOLUTIONS)) ** 2
    shapes["hidden"] = refiner.HIDDEN, refiner.CONVOLUTIONS[-1][1] * cells
    shapes["out"] = 8, refiner.HIDDEN
    width = refiner.MATCHED + refiner.SEEN
    weights = {"offset": sampler.normal(width, 1) * 0}
    for name, shape in shapes.items():
        gain = 0.01 if name == "out" else 2
        weights[f"{name}.weight"] = sampler.normal(*shape) * (gain / math.prod(shape[1:])) ** 0.5
        weights[f"{name}.bias"] = sampler.normal(shape[0]) * 0
    for at, channels in enumerate(CHANNELS):
        weights[f"map{at}"] = sampler.normal(width, channels) / (2 * channels) ** 0.5
        weights[f"map{at}"][refiner.MATCHED :] *= 0.2
    return {name: weight.requires_grad_() for name, weight in weights.items()}


class Refining(Loss):
    def __init__(self, backbone: Backbone, recipe: Recipe, sampler: Sampler) -> None:
        self._backbone, self._recipe, self._sampler = backbone, recipe, sampler
        self.parameters = _random_weights(sampler)
        self._refiner = Refiner(self.parameters, backbone.strides)

    @torch.no_grad()
    def prepare(self, clips: Sequence[Clip], seed: int, progress: Progress) -> None:
        """The backbone is frozen, so each view's maps are made once."""
        backbone, episodes = self._backbone, Episodes(clips, seed)
        levels = backbone(torch.from_numpy(np.stack(episodes.textures)))
        self._projections = list(map(_principal, levels, CHANNELS))
        views = self._recipe.pairs, TIMES * NEARBY
        self._boxes = torch.zeros(*views, 6, device=backbone.device)  # and the guessed size
        self._maps = [
            self._boxes.new_zeros(
                *views, channels, SIDE // stride, SIDE // stride, dtype=torch.half
            )
            for channels, stride in zip(CHANNELS, backbone.strides, strict=True)
        ]
        for done, (episode, view, shot) in enumerate(episodes.shots(views[0]), 1):
            self._boxes[episode, view] = self._boxes.new_tensor([*shot.box, *shot.guess])
            levels = backbone(torch.from_numpy(shot.pixels)[None])
            for at, (matrix, offset) in enumerate(self._projections):
                reduced = levels[at][0].permute(1, 2, 0) @ matrix + offset
                self._maps[at][episode, view] = reduced.permute(2, 0, 1)
            progress(done / math.prod(views))

    def loss(self, step: int) -> Tensor:
        """As in tracking, the rough box has about the recent box's error, and some of its own."""
        sampler, net, count = self._sampler, self._refiner, self._recipe.batch
        time, place = sampler.rows(TIMES, count), sampler.rows(NEARBY, count)
        other = (place + 1 + sampler.rows(NEARBY - 1, count)) % NEARBY
        views = [time * NEARBY + place, (1 - time) * NEARBY + other, time * NEARBY + other]
        rows = sampler.rows(len(self._boxes), count).repeat(3), torch.cat(views)
        truth, keyframe, recent = self._boxes[rows][:, :4].split(count)
        wrong = (self._boxes[rows][:count, 4:] / truth[:, 2:]).log()
        drift = self._slips(1, 0)[:, :2] * (wrong.abs() * 0.3 + 0.025)
        recent = shifted(recent, torch.cat([drift, wrong], 1) + self._slips(0.01, 0.04))
        rough = shifted(truth, torch.cat([drift / 2, wrong], 1) + self._slips(0.1, 0.01))

        boxes = torch.cat([rough, keyframe, shifted(recent, self._slips(0.05, 0.03))])
        levels = net.sampled([maps[rows].float() for maps in self._maps], boxes, SIDE)
        for level in levels:
            kept = sampler.thinned(torch.ones_like(level[:count, :, :1]), self._recipe.dropout)
            level *= kept.repeat(3, 1, 1)
        parts = (part.split(count) for part in net.patch(net.embedded(levels), boxes))
        now, *earlier = map(Patch, *parts)
        now = now._replace(plain=now.plain * (sampler.uniform(count, 1, 1) > BLIND))
        templates = list(map(net.template, earlier, (keyframe, recent)))
        fitted, errors = (x[:, 0] for x in net(now, templates, rows[0].new_tensor([[0, 1]])))
        misses = offsets_to(truth, fitted).abs()
        laplace = misses.detach() / errors.exp() + errors
        return 1 - overlap(fitted, truth).mean() + misses.mean() + 0.02 * laplace.mean()

    def kept(self) -> dict[str, Tensor]:
        """The weights, for the backbone's own maps."""
        weights = {name: weight.detach().clone() for name, weight in self.parameters.items()}
        for at, (matrix, offset) in enumerate(self._projections):
            weights["offset"] += weights[f"map{at}"] @ offset[:, None]
            weights[f"map{at}"] = weights[f"map{at}"] @ matrix.T
        return weights

    def _slips(self, shift: float, size: float) -> Tensor:
        """Offsets with heavier tails than a Gaussian's."""
        sampler, count = self._sampler, self._recipe.batch
        spread = sampler.uniform(count, 1) * 1.6 + 0.2
        return sampler.offsets(count, shift, 0.8 * size, 0.6 * size) * spread
