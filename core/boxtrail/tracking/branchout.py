"""BranchOut (Han, Sim and Adam, CVPR 2017), Algorithm 1, on one feature map a frame."""

import copy
import math
import random
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Self

import torch
from torch import Tensor

from boxtrail.errors import BoxtrailError
from boxtrail.geometry import Box, Size
from boxtrail.tracking.backbone import Backbone
from boxtrail.tracking.ensemble import Ensemble
from boxtrail.tracking.examples import study
from boxtrail.tracking.features import Encoded
from boxtrail.tracking.interface import Example, Result, Tracker, picture_size
from boxtrail.tracking.memory import Memory
from boxtrail.tracking.regression import BoxRegressor
from boxtrail.tracking.sampling import Sampler, shifted
from boxtrail.tracking.settings import BranchOutSettings
from boxtrail.tracking.windows import Window
from boxtrail.video import Picture


class BranchOut(Tracker):
    def __init__(self, backbone: Backbone, settings: BranchOutSettings, seed: int) -> None:
        self._backbone, self._settings, self._seed = backbone, settings, seed
        self._box: Box | None = None
        self._misses = self._since_update = 0
        precision = str(backbone.dtype).removeprefix("torch.")
        self.device, self.weights = f"{backbone.device.type.upper()} {precision}", backbone.digest

    @torch.inference_mode()
    def learn(self, examples: Sequence[Example]) -> None:
        settings, examples = self._settings, [example.checked() for example in examples]
        self._random = random.Random(self._seed)
        self._sampler = Sampler(self._backbone.device, self._seed, settings.negative_iou)
        lesson = study(examples, self._backbone, settings.features, self._sampler)
        self._features = lesson.features
        self._regressor = BoxRegressor(lesson.near_misses, lesson.corrections, settings.ridge)
        self._positives, self._negatives = (
            Memory(lasting, count * frames, settings.keyframe_share)
            for lasting, count, frames in zip(
                (lesson.positives, lesson.negatives), settings.samples, settings.memory, strict=True
            )
        )
        self.ensemble = Ensemble(settings.ensemble, self._features.length, self._sampler)
        self._start_at(examples[0].box, settings.keyframe_rounds)

    @torch.inference_mode()
    def move_to(self, example: Example) -> None:
        example = example.checked()
        _, encoded, box = self._look(example.picture, example.box, self._settings.features.window)
        for _ in range(self._settings.move_rounds):
            self._collect(encoded, box)
        self._start_at(example.box, self._settings.move_rounds)

    @torch.inference_mode()
    def fork(self) -> Self:
        return copy.deepcopy(self)

    @torch.inference_mode()
    def update(self, frame: Picture) -> Result:
        if self._box is None:
            raise BoxtrailError("Call init with a frame and a box before update.")
        settings, size = self._settings, picture_size(frame)
        wide = self._misses >= settings.widen_after
        side = settings.features.wide_window if wide else settings.features.window
        window, encoded, last = self._look(frame, self._box, side)

        best, mended, logits, held_logits = self._search(encoded, last, wide)
        read = torch.cat([best, mended, logits, held_logits]).tolist()  # The frame's one read.
        branches = self.ensemble.branches
        scores, held_scores = read[8 : 8 + branches], read[8 + branches :]
        distant = wide and math.hypot(*read[:2]) > settings.features.target_side / 2

        if fmean(scores) > (settings.found_score if distant else settings.lost_score):
            self._box, self._misses = _kept_in_view(window.to_picture(*read[:4]), size), 0
            box = _kept_in_view(window.to_picture(*read[4:8]), size)
            self._collect(encoded, best)
        else:
            box, scores = self._box, min(scores, held_scores, key=fmean)
            self._misses += 1

        self._since_update += 1
        interval = 2 if fmean(scores) < settings.failure_score else settings.interval
        updated = self._update_branches() if self._since_update >= interval else (False,) * branches
        return Result(box, _sigmoid(fmean(scores)), tuple(map(_sigmoid, scores)), updated)

    def _start_at(self, box: Box, rounds: int) -> None:
        for _ in range(rounds):
            self.ensemble.train(self._batches(), [True] * self.ensemble.branches, self._sampler)
        self._box, self._misses, self._since_update = box, 0, 0

    def _look(self, picture: Picture, box: Box, side: int) -> tuple[Window, Encoded, Tensor]:
        """A window around the box, its features, and the box within it."""
        window = Window.around(box, self._settings.features.target_side, side)
        within = torch.tensor(window.to_window(box), device=self._sampler.device)
        return window, self._features.encode(window.cut(picture)), within

    def _search(self, encoded: Encoded, last: Tensor, wide: bool) -> tuple[Tensor, ...]:
        """Eq. 4, by logits since softmax saturates.

        Gives the best box, the same after regression, and the logits of it and of `last`.
        """
        settings, sampler = self._settings, self._sampler
        unit = settings.features.target_side
        if wide:
            boxes = sampler.anywhere(last, 4 * settings.candidates, encoded.side)
        else:
            boxes = last.repeat(settings.candidates, 1)
            boxes[:, :2] += sampler.normal(len(boxes), 2) * (settings.spread * unit)
        boxes[0] = last
        rough = self.ensemble.logits(self._features.pool(encoded, boxes))  # [N, branches]
        penalty = boxes[:, :2].norm(dim=1) * (settings.distance_penalty / unit)
        leader = boxes[(rough.mean(1) - penalty).topk(1).indices]

        boxes = shifted(leader, sampler.offsets(settings.close_candidates, *settings.close_spread))
        features = self._features.pool(encoded, boxes)
        logits = self.ensemble.logits(features)
        top = logits.mean(1).topk(settings.top).indices
        best = boxes[top].mean(0)
        best[2:] = torch.lerp(last[2:], best[2:], settings.size_rate)
        mended = shifted(boxes[top], self._regressor(features[top])).mean(0)
        return best, torch.lerp(best, mended, settings.regression), logits[top].mean(0), rough[0]

    def _collect(self, encoded: Encoded, box: Tensor) -> None:
        positives, negatives = self._settings.samples
        boxes = [
            self._sampler.positives(box, positives),
            self._sampler.negatives(box, negatives, encoded.side),
        ]
        samples = self._features.pool(encoded, torch.cat(boxes))
        self._positives.add(samples[:positives])
        self._negatives.add(samples[positives:])

    def _update_branches(self) -> tuple[bool, ...]:
        """Eq. 1: one Bernoulli draw for each branch decides whether this update trains it."""
        chance = self._settings.selection
        selected = tuple(self._random.random() < chance for _ in range(self.ensemble.branches))
        if any(selected):
            self.ensemble.train(self._batches(), selected, self._sampler)
            self._since_update = 0
        return selected

    def _batches(self) -> Iterator[tuple[Tensor, Tensor]]:
        settings, sampler = self._settings, self._sampler
        positives, negatives = settings.batch
        labels = (torch.arange(positives + negatives, device=sampler.device) < positives).float()
        pool = self._negatives.draw(sampler, settings.mined_from)
        hard = pool[self.ensemble.logits(pool).mean(1).topk(2 * negatives).indices]
        for _ in range(settings.steps):
            batch = [self._positives.draw(sampler, positives), sampler.choose(hard, negatives)]
            yield torch.cat(batch), labels


def _sigmoid(logit: float) -> float:
    return 0.5 + 0.5 * math.tanh(logit / 2)


def _kept_in_view(box: Box, size: Size) -> Box:
    """No smaller than two pixels, not much larger than the picture, and centred within it."""
    cx, cy = box.centre
    return Box.from_centre(
        min(max(cx, 0), size.width),
        min(max(cy, 0), size.height),
        min(max(box.w, 2), 1.5 * size.width),
        min(max(box.h, 2), 1.5 * size.height),
    )
