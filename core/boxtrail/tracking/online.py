"""What both trackers do on each frame: search a window, collect samples, perhaps train."""

import copy
import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Generic, Self, TypeVar

import torch
from torch import Tensor

from boxtrail.errors import BoxtrailError
from boxtrail.geometry import Box, Size
from boxtrail.tracking import insight
from boxtrail.tracking.backbone import Backbone
from boxtrail.tracking.examples import study
from boxtrail.tracking.features import Encoded
from boxtrail.tracking.heads import Heads
from boxtrail.tracking.interface import Example, Result, Tracker, picture_size
from boxtrail.tracking.memory import Memory, Samples
from boxtrail.tracking.sampling import Sampler, shifted
from boxtrail.tracking.search import Found, Scored, candidates, combined, search
from boxtrail.tracking.settings import Settings
from boxtrail.tracking.windows import Window
from boxtrail.video import Picture

Own = TypeVar("Own", bound=Settings)


class OnlineTracker(Tracker, Generic[Own]):
    measures: tuple[str, ...]
    """The names of what `_assess` measures."""

    def __init__(
        self, backbone: Backbone, settings: Own, seed: int, heads: Heads | None = None
    ) -> None:
        self._backbone, self._settings, self._seed, self._heads = backbone, settings, seed, heads
        self._box: Box | None = None
        self._misses = self._since_update = 0
        precision = str(backbone.dtype).removeprefix("torch.")
        self.device = f"{backbone.device.type.upper()} {precision}"
        self.weights = "+".join(part.digest for part in (backbone, heads) if part)

    @abstractmethod
    def _new_model(self) -> None: ...

    @abstractmethod
    def _logits(self, features: Tensor) -> Tensor:
        """[N, length] to [N, branches]."""

    @abstractmethod
    def _train_all(self) -> None:
        """One update of the whole model."""

    @abstractmethod
    def _assess(self, encoded: Encoded, found: Found) -> tuple[Tensor, Tensor]:
        """The found box's logits, and the frame's measures."""

    @abstractmethod
    def _adapt(self, score: float, branch_scores: Sequence[float]) -> tuple[bool, ...]:
        """Update the model if it is time to, and tell which branches were trained."""

    def _stand_on(self, encoded: Encoded, box: Tensor) -> None:
        """Hears of a true box that tracking will go on from."""

    @torch.inference_mode()
    def learn(self, examples: Sequence[Example]) -> None:
        settings, examples = self._settings, [example.checked() for example in examples]
        self._sampler = Sampler(self._backbone.device, self._seed, settings)
        projections = self._heads.projections if self._heads else ()
        lesson = study(examples, self._backbone, settings, self._sampler, projections)
        self._features, self._regressor = lesson.features, lesson.regressor
        self._positives, self._negatives = (
            Memory(lasting, count, frames, settings.keyframe_share)
            for lasting, count, frames in zip(
                (lesson.positives, lesson.negatives), settings.samples, settings.memory, strict=True
            )
        )
        self._new_model()
        self._stand_on(*lesson.start)
        self._start_at(examples[0].box, settings.keyframe_rounds)

    @torch.inference_mode()
    def move_to(self, example: Example) -> None:
        example = example.checked()
        _, encoded, box = self._look(example.picture, example.box, self._settings.features.window)
        for _ in range(self._settings.move_rounds):
            self._collect(encoded, box)
        self._stand_on(encoded, box)
        self._start_at(example.box, self._settings.move_rounds)

    @torch.inference_mode()
    def fork(self) -> Self:
        return copy.deepcopy(self)

    @torch.inference_mode()
    def update(self, frame: Picture) -> Result:
        if self._box is None:
            raise BoxtrailError("Call init with a frame and a box before update.")
        settings, size = self._settings, picture_size(frame)
        wide = self._misses >= (settings.widen_after or math.inf)
        side = settings.features.wide_window if wide else settings.features.window
        window, encoded, last = self._look(frame, self._box, side)

        scorer = partial(self._score, encoded)
        boxes = candidates(last, window, wide, self._sampler, settings)
        found = search(boxes, scorer, self._sampler, settings)
        logits, measures = self._assess(encoded, found)
        logits = torch.stack([logits, found.rough.logits[0]])
        logits = torch.cat([combined(logits, settings)[:, None], logits], 1)
        best, mended, scores, held, measured = _read(
            found.box, self._mend(found), *logits, measures
        )

        distant = wide and math.hypot(*best[:2]) > settings.features.target_side / 2
        seen = scores[0] > (settings.found_score if distant else settings.lost_score)
        if seen or not settings.holds:
            self._box = _kept_in_view(window.to_picture(*best), size)
        else:
            scores = min(scores, held)
        box = _kept_in_view(window.to_picture(*mended), size) if seen else self._box
        self._misses = 0 if seen else self._misses + 1
        heat_side, inside = self._features.heat_side, None
        if self.inspecting:
            inside = insight.look_inside(found, window, heat_side, scorer, settings)
        if seen:
            self._collect(encoded, found.box)

        self._since_update += 1
        updated = self._adapt(scores[0], scores[1:])
        if any(updated):
            self._since_update = 0
            inside = inside and replace(inside, crops=self._last_crops())
        confidence, *chances = map(_sigmoid, scores)
        named = dict(zip(self.measures, measured, strict=True))
        return Result(box, confidence, tuple(chances), updated, named, inside)

    def _start_at(self, box: Box, rounds: int) -> None:
        for _ in range(rounds):
            self._train_all()
        self._box, self._misses, self._since_update = box, 0, 0

    def _look(self, picture: Picture, box: Box, side: int) -> tuple[Window, Encoded, Tensor]:
        """A window around the box, its features, and the box within it."""
        window = Window.around(box, self._settings.features.target_side, side)
        within = torch.tensor(window.to_window(box), device=self._sampler.device)
        return window, self._features.encode(window.cut(picture)), within

    def _score(self, encoded: Encoded, boxes: Tensor) -> Scored:
        features = self._features.pool(encoded, boxes)
        return Scored(boxes, features, self._logits(features))

    def _mend(self, found: Found) -> Tensor:
        if not self._regressor:
            return found.box
        mended = shifted(found.top.boxes, self._regressor(found.top.features)).mean(0)
        return torch.lerp(found.box, mended, self._settings.regression)

    def _collect(self, encoded: Encoded, box: Tensor) -> None:
        settings, (positives, negatives) = self._settings, self._settings.samples
        boxes = [
            self._sampler.positives(box, positives),
            self._sampler.negatives(box, negatives, encoded.side, settings.negative_iou),
        ]
        pooled = self._features.pool(encoded, torch.cat(boxes))
        self._positives.add(Samples(pooled[:positives], boxes[0], encoded.pixels))
        self._negatives.add(Samples(pooled[positives:], boxes[1], encoded.pixels))

    def _mined_batches(self) -> Iterator[tuple[Tensor, Tensor]]:
        """Positives and hard negatives for each step, mined by the model as it is on the first."""
        settings, sampler, (positives, negatives) = (
            self._settings,
            self._sampler,
            self._settings.batch,
        )
        hard = self._negatives.draw(sampler, settings.mined_from)
        logits = combined(self._logits(self._negatives.features.index_select(0, hard)), settings)
        hard = hard[logits.topk(settings.mined).indices]
        for _ in range(settings.steps):
            self._batch = good, bad = (
                self._positives.draw(sampler, positives),
                hard if len(hard) == negatives else sampler.choose(hard, negatives),
            )
            yield (
                self._positives.features.index_select(0, good),
                self._negatives.features.index_select(0, bad),
            )

    def _last_crops(self) -> tuple[tuple[Picture, ...], ...]:
        memories = zip((self._positives, self._negatives), self._batch, strict=True)
        return tuple(insight.crops(kept.sources(insight.spaced(rows))) for kept, rows in memories)


def _read(*vectors: Tensor) -> list[list[float]]:
    """The frame's one read from the device."""
    values = iter(torch.cat(vectors).tolist())
    return [[next(values) for _ in range(len(vector))] for vector in vectors]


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
