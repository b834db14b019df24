"""One tracker's use of the refiner: what it matches with, and how far it is believed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from boxtrail.geometry import Box
from boxtrail.tracking.features import Encoded
from boxtrail.tracking.refiner import Patch, Refiner, Template
from boxtrail.tracking.settings import FitSettings
from boxtrail.tracking.windows import Window

KEYFRAME, RECENT, OLDER = range(3)
OPINIONS = (KEYFRAME, RECENT), (KEYFRAME, KEYFRAME), (OLDER, OLDER)
"""The templates that each is given. The last frame's box alone would pass all its error on."""


class Fit(NamedTuple):
    box: Tensor  # to go on from
    shown: Tensor  # the output, which may be bolder as its error does not add up
    error: Tensor  # [1], as a share of the box's sides
    patch: Patch


class Fitter:
    def __init__(
        self, refiner: Refiner, settings: FitSettings, keyframes: Sequence[tuple[Encoded, Tensor]]
    ) -> None:
        self._refiner, self._settings = refiner, settings
        templates = [self._template(*keyframe) for keyframe in keyframes]
        self._keyframes = Template(*(torch.cat(parts, 2) for parts in zip(*templates, strict=True)))
        opinions = OPINIONS if settings.older else OPINIONS[:1]
        self._pairs = torch.tensor(opinions, device=self._keyframes.looks.device)

    def start_on(self, box: Box, encoded: Encoded, within: Tensor) -> None:
        self._recent = self._sure = self._older = self._next = self._template(encoded, within)
        self._shape, self._age = math.log(box.w / box.h), 0

    def fit(self, encoded: Encoded, window: Window, rough: Tensor, score: Tensor) -> Fit:
        """A size that is fed back in full runs away, onto a neighbour or into a part."""
        settings, patch = self._settings, self._patch(encoded, rough)
        templates = (self._keyframes, self._recent, self._older)[: 2 + bool(settings.older)]
        [boxes], [errors] = self._refiner(patch, templates, self._pairs)
        fitted = (boxes * (errors * -2).softmax(0)).sum(0)  # By their inverse variances.
        centre, goal, now, errors = fitted[:2], fitted[2:].log(), rough[2:].log(), errors[0].exp()
        trust = settings.size_rate / (1 + (errors[2:] / settings.trusted_error).square())
        size = torch.lerp(now, goal, trust * (score - settings.trusted_score).sigmoid())
        shape = self._shape + math.log(window.zoom_x / window.zoom_y)
        size += (size.flip(0) - size + size.new_tensor([shape, -shape])) * (settings.shape_rate / 2)
        shown = torch.lerp(size, goal, settings.boldness).exp()
        kept = torch.cat([centre, size.exp()])
        return Fit(kept, torch.cat([centre, shown]), errors.mean(0, keepdim=True), patch)

    def take(self, fit: Fit, sure: bool) -> None:
        self._recent, self._age = self._refiner.template(fit.patch, fit.box[None]), self._age + 1
        if sure:
            self._sure = self._recent
            if self._age >= self._settings.older:
                self._older, self._next, self._age = self._next, self._recent, 0

    def forget_since_sure(self) -> None:
        self._recent = self._sure

    def _template(self, encoded: Encoded, box: Tensor) -> Template:
        return self._refiner.template(self._patch(encoded, box), box[None])

    def _patch(self, encoded: Encoded, box: Tensor) -> Patch:
        refiner = self._refiner
        levels = refiner.sampled(refiner.embedded(encoded.maps), box[None], encoded.side)
        return refiner.patch(levels, box[None])
