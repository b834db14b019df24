"""BranchOut (Han, Sim and Adam, CVPR 2017), Algorithm 1, on one feature map a frame."""

import copy
import math
import random
from collections.abc import Iterator, Sequence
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
        precision = str(backbone.dtype).removeprefix("torch.")
        self.device, self.weights = f"{backbone.device.type.upper()} {precision}", backbone.digest

    @torch.inference_mode()
    def learn(self, examples: Sequence[Example]) -> None:
        settings = self._settings
        self._random = random.Random(self._seed)
        self._sampler = Sampler(self._backbone.device, self._seed, settings.negative_iou)
        lesson = study(examples, self._backbone, settings.features, self._sampler)
        self._features = lesson.features
        self._regressor = BoxRegressor(lesson.near_misses, lesson.corrections, settings.ridge)
        positives, negatives = settings.samples
        share = settings.keyframe_share
        self._positives = Memory(lesson.positives, positives * settings.positive_memory, share)
        self._negatives = Memory(lesson.negatives, negatives * settings.negative_memory, share)
        self.ensemble = Ensemble(settings.ensemble, self._features.length, self._sampler)
        every_branch = [True] * self.ensemble.branches
        for _ in range(settings.keyframe_rounds):
            self.ensemble.train(self._batches(), every_branch, self._sampler)
        self._since_update = 0
        self._box, self._misses = examples[0].box, 0
        self._velocity = (0.0, 0.0)

    @torch.inference_mode()
    def move_to(self, example: Example) -> None:
        picture, box = example
        features = self._settings.features
        window = Window.around(box, features.target_side, features.window)
        encoded = self._features.encode(window.cut(picture))
        for _ in range(3):
            self._collect(encoded, torch.tensor(window.to_window(box), device=self._sampler.device))
        for _ in range(3):
            self.ensemble.train(self._batches(), [True] * self.ensemble.branches, self._sampler)
        self._box, self._misses = box, 0
        self._velocity = (0.0, 0.0)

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
        vx, vy = self._velocity
        ahead = self._box._replace(x=self._box.x + vx, y=self._box.y + vy)
        window = Window.around(ahead, settings.features.target_side, side)
        encoded = self._features.encode(window.cut(frame))
        last = torch.tensor(window.to_window(ahead), device=self._sampler.device)

        best, refined, logits = self._search(encoded, last, wide)
        values = torch.cat([best, refined, logits]).tolist()  # The frame's one read of the device.
        branch_logits = values[8:]
        score = sum(branch_logits) / len(branch_logits)

        found = score > (settings.found_score if wide else settings.lost_score)
        self._misses = 0 if found else self._misses + 1
        output = self._box
        if found or (not wide and score > settings.hold_score):
            box = _kept_in_view(window.to_picture(*values[:4]), size)
            k = 0 if wide else settings.velocity
            self._velocity = tuple(
                0.5 * v + 0.5 * k * (a - b)
                for v, a, b in zip(self._velocity, box.centre, self._box.centre)
            )
            self._box = box
            output = _kept_in_view(window.to_picture(*values[4:8]), size)
        else:
            self._velocity = (0.0, 0.0)
        if found:
            self._collect(encoded, best)

        self._since_update += 1
        failed = score < settings.failure_score and self._since_update >= 2
        updated = (False,) * len(branch_logits)
        if failed or self._since_update >= settings.interval:
            updated = self._update_branches()
        return Result(output, _sigmoid(score), tuple(map(_sigmoid, branch_logits)), updated)

    def _search(self, encoded: Encoded, last: Tensor, wide: bool) -> tuple[Tensor, Tensor, Tensor]:
        """Eq. 4, by logits since softmax saturates: the best box, regressed, and its logits."""
        settings, sampler = self._settings, self._sampler
        if wide:
            boxes = sampler.anywhere(last, 4 * settings.candidates, encoded.side)
        else:
            boxes = last.repeat(settings.candidates, 1)
            spread = settings.spread * settings.features.target_side
            boxes[1:, :2] += sampler.normal(len(boxes) - 1, 2) * spread
        distance = boxes[:, :2].norm(dim=1) / settings.features.target_side
        scores = self.ensemble.logits(self._features.pool(encoded, boxes)).mean(1)
        rough = boxes[(scores - settings.distance_penalty * distance).topk(1).indices]

        boxes = shifted(
            rough,
            sampler.offsets(
                settings.close_candidates, 0.06, settings.scale_spread, settings.aspect_spread
            ),
        )
        features = self._features.pool(encoded, boxes)
        logits = self.ensemble.logits(features)
        top = logits.mean(1).topk(settings.top).indices
        best = boxes[top].mean(0)
        best[2:] = torch.lerp(last[2:], best[2:], settings.size_rate)
        mended = shifted(boxes[top], self._regressor(features[top])).mean(0)
        return (
            torch.lerp(best, mended, settings.feedback),
            torch.lerp(best, mended, settings.regression),
            logits[top].mean(0),
        )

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
