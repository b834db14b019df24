"""The positives and negatives that a tracker has seen, and the batches that it trains on."""

from collections.abc import Callable, Iterator

import torch
from torch import Tensor

from boxtrail.tracking import insight
from boxtrail.tracking.examples import Lesson
from boxtrail.tracking.features import Encoded
from boxtrail.tracking.memory import Memory, Samples
from boxtrail.tracking.sampling import Sampler, overlap
from boxtrail.tracking.search import Scored, combined
from boxtrail.tracking.settings import Settings
from boxtrail.video import Picture


class Experience:
    def __init__(self, lesson: Lesson, settings: Settings, sampler: Sampler) -> None:
        self._features, self._settings, self._sampler = lesson.features, settings, sampler
        self.positives, self.negatives = (
            Memory(lasting, count, frames, settings.keyframe_share)
            for lasting, count, frames in zip(
                (lesson.positives, lesson.negatives), settings.samples, settings.memory, strict=True
            )
        )

    def collect(
        self, encoded: Encoded, box: Tensor, sure: bool = True, scored: Scored | None = None
    ) -> None:
        """Unless it is `sure` of the box there are no negatives: the object may be among them."""
        settings, sampler, (good, bad) = self._settings, self._sampler, self._settings.samples
        if scored and settings.rivals:
            rows = self._nearest_and_hardest(scored, box)
            features, boxes = (x.index_select(0, rows) for x in (scored.features, scored.boxes))
        else:
            right = sampler.positives(box, good)
            wrong = sampler.negatives(box, bad, encoded.side, settings.negative_iou)
            features = self._features.pool(encoded, boxes := torch.cat([right, wrong]))
        self.positives.add(Samples(features[:good], boxes[:good], [encoded.pixels] * good))
        if sure:
            self.negatives.add(Samples(features[good:], boxes[good:], [encoded.pixels] * bad))

    def batches(self, logits: Callable[[Tensor], Tensor]) -> Iterator[tuple[Tensor, Tensor]]:
        """Positives and hard negatives for each step, mined by the model as it is on the first."""
        settings, sampler = self._settings, self._sampler
        positives, negatives = settings.batch
        count = (not self.negatives.added and settings.first_mined_from) or settings.mined_from
        hard = self.negatives.draw(sampler, count)
        scores = combined(logits(self.negatives.features.index_select(0, hard)), settings)
        hard = hard[scores.topk(settings.mined).indices]
        for _ in range(settings.steps):
            self._batch = good, bad = (
                self.positives.draw(sampler, positives),
                hard if len(hard) == negatives else sampler.choose(hard, negatives),
            )
            yield (
                self.positives.features.index_select(0, good),
                self.negatives.features.index_select(0, bad),
            )

    def last_crops(self) -> tuple[tuple[Picture, ...], ...]:
        memories = zip((self.positives, self.negatives), self._batch, strict=True)
        return tuple(insight.crops(kept.sources(insight.spaced(rows))) for kept, rows in memories)

    def _nearest_and_hardest(self, scored: Scored, box: Tensor) -> Tensor:
        """Rows of the candidates that are most on the object, then of the best that are off it."""
        settings, (good, bad) = self._settings, self._settings.samples
        overlaps = overlap(scored.boxes, box)
        ious, near = overlaps.topk(good)
        scores = combined(scored.logits, settings)
        scores, hard = scores.where(overlaps <= settings.negative_iou, -torch.inf).topk(bad)
        near = near.where(ious >= settings.positive_iou, near[0])
        return torch.cat([near, hard.where(scores.isfinite(), hard[0])])
