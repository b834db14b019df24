"""What both trackers do on each frame: search a window, collect samples, perhaps train."""

import copy
import math
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Generic, NamedTuple, Self, TypeVar

import torch
from torch import Tensor

from boxtrail.errors import BoxtrailError
from boxtrail.geometry import Box, Size
from boxtrail.tracking import insight
from boxtrail.tracking.backbone import Backbone
from boxtrail.tracking.bearing import SURE_SCORE, Bearing, kept_in_view
from boxtrail.tracking.examples import Lesson, study
from boxtrail.tracking.features import Encoded
from boxtrail.tracking.fitting import Fitter
from boxtrail.tracking.heads import Heads
from boxtrail.tracking.interface import Example, Gap, Result, Tracker, picture_size
from boxtrail.tracking.likeness import Likeness
from boxtrail.tracking.memory import Memory, Samples
from boxtrail.tracking.refiner import Refiner
from boxtrail.tracking.sampling import Sampler, lattice, shifted
from boxtrail.tracking.search import Found, Scored, candidates, combined, search
from boxtrail.tracking.settings import Settings
from boxtrail.tracking.windows import Window
from boxtrail.video import Picture

Own = TypeVar("Own", bound=Settings)
SCOUT_STEPS = 23


class View(NamedTuple):
    window: Window
    encoded: Encoded
    size: Size  # of the picture


class OnlineTracker(Tracker, Generic[Own]):
    measures: tuple[str, ...]
    """The names of what `_assess` measures."""

    def __init__(
        self,
        backbone: Backbone,
        settings: Own,
        seed: int,
        heads: Heads | None = None,
        refiner: Refiner | None = None,
    ) -> None:
        self._backbone, self._settings, self._seed, self._heads = backbone, settings, seed, heads
        self.weights = "+".join(part.digest for part in (backbone, heads, refiner) if part)
        self._refiner, self.calibration = refiner, self.name + "_refined" * bool(refiner)

    @property
    def device(self) -> str:
        precision = str(self._backbone.dtype).removeprefix("torch.")
        return f"{self._backbone.device.type.upper()} {precision}"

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

    def _start_on(self, box: Box, encoded: Encoded, within: Tensor) -> None:
        self._stand_on(encoded, within)
        if self._fitter:
            self._fitter.start_on(box, encoded, within)
        self._likeness = Likeness(self._features.pool(encoded, within[None]), self._keyframes)
        self._bearing, self._since_update = Bearing(box, self._settings), 0

    @torch.inference_mode()
    def learn(self, examples: Sequence[Example]) -> None:
        settings, examples = self._settings, [example.checked() for example in examples]
        self._sampler = Sampler(self._backbone.device, self._seed, settings)
        projections = self._heads.projections if self._heads else ()
        lesson = study(examples, self._backbone, settings, self._sampler, projections)
        self._take(lesson, lesson.starts[:1])
        self._new_model()
        self._start_on(examples[0].box, *lesson.starts[0])
        self._rehearse(settings.keyframe_rounds)

    @torch.inference_mode()
    def twins(self, first: Example, last: Example, kind: Gap) -> tuple[Self, Self]:
        # The memories are large, and only a part of them is wanted.
        one = copy.deepcopy(self, {id(self._positives): None, id(self._negatives): None})
        one._settings = settings = self._settings.for_gap(kind)
        ends, sampler = [first.checked(), last.checked()], one._sampler
        lesson = study(ends, self._backbone, settings, sampler, self._features.projections)
        lesson.positives.append(self._positives.lasting(sampler, settings.recalled[0]))
        lesson.negatives.append(self._negatives.lasting(sampler, settings.recalled[1]))
        one._take(lesson, lesson.starts)
        one._rehearse(settings.keyframe_rounds)
        pair = one, one.fork()
        for twin, end, start in zip(pair, ends, lesson.starts, strict=True):
            twin._start_on(end.box, *start)
        return pair

    @torch.inference_mode()
    def move_to(self, example: Example) -> None:
        example = example.checked()
        _, encoded, box = self._look(example.picture, example.box, self._settings.features.window)
        for _ in range(self._settings.move_rounds):
            self._collect(encoded, box)
        self._start_on(example.box, encoded, box)
        self._rehearse(self._settings.move_rounds)

    @torch.inference_mode()
    def fork(self) -> Self:
        return copy.deepcopy(self)

    def steer(self, towards: Box, share: float) -> None:
        self._bearing.steer(towards, share)

    @torch.inference_mode()
    def update(self, frame: Picture) -> Result:
        if not hasattr(self, "_bearing"):
            raise BoxtrailError("Call init with a frame and a box before update.")
        size = picture_size(frame)
        if place := self._bearing.place_to_scout(size):
            self._scout(frame, place)
        window, encoded, _ = self._look(frame, self._bearing.expected, self._bearing.window_side)
        self.view = View(window, encoded, size)
        return self._follow(self.view, learning=True)

    @torch.inference_mode()
    def revisit(self, view: object) -> Result | None:
        assert isinstance(view, View)
        return self._follow(view, False) if self._bearing.is_served_by(view.window) else None

    def _scout(self, frame: Picture, place: Box) -> None:
        window, encoded, box = self._look(frame, place, self._settings.features.wide_window)
        boxes, features, logits = self._score(encoded, lattice(box, window.side, SCOUT_STEPS))
        logit, row = combined(logits, self._settings).max(0, keepdim=True)
        best, [score] = _read(boxes[row][0], logit)
        if self._bearing.jumps_to(window.to_picture(*best), score):
            self._likeness.follow(features[row], 1.0)
            if self._fitter:
                self._fitter.forget_since_sure()

    def _follow(self, view: View, learning: bool) -> Result:
        settings, bearing, (window, encoded, size) = self._settings, self._bearing, view
        scorer = partial(self._score, encoded)
        last = torch.tensor(window.to_window(bearing.expected), device=self._sampler.device)
        boxes = candidates(last, window, bearing.wide, self._sampler, settings)
        found = search(boxes, scorer, self._likeness.latest, self._sampler, settings)
        shown = self._mend(encoded, found)
        if fit := self._fitter and self._fitter.fit(
            encoded, window, shown, found.top.logits.mean()
        ):
            found, shown = found._replace(box=fit.box), torch.cat([fit.shown, fit.error])
        logits, measures = self._assess(encoded, found)
        logits = torch.stack([logits, found.rough.logits[0]])
        logits = torch.cat([combined(logits, settings)[:, None], logits], 1)
        cosines = self._likeness.cosines(found.top.features)
        best, mended, scores, held, measured, [cosine, resemblance] = _read(
            found.box, shown, *logits, measures, cosines
        )

        likeness, believed = self._likeness.relative(cosine), bearing.believes(best, scores[0])
        convincing = scores[0] > settings.convincing_score
        familiar = believed and (convincing or likeness > settings.lost_likeness)
        seen = believed if settings.persists else familiar
        if settings.holds and not seen:
            scores = min(scores, held)
        trust = scores[0]
        if not convincing and likeness < settings.sure_likeness:
            trust = min(trust, settings.teaching_scores[0])
        bearing.advance(window, best, trust, seen, size)
        box = kept_in_view(window.to_picture(*mended[:4]), size) if seen else bearing.box
        heat_side, inside = self._features.heat_side, None
        if self.inspecting:
            inside = insight.look_inside(found, window, heat_side, scorer, settings)
        if familiar:
            self._likeness.take(found.top.features, cosine)
        if seen and settings.continuity:
            self._likeness.follow(found.top.features)
        if self._fitter and fit and seen and scores[0] > settings.fit.score:
            self._fitter.take(fit, trust > SURE_SCORE)
        if seen and learning and trust > settings.teaching_scores[0]:
            self._collect(encoded, found.box, trust > settings.teaching_scores[1])

        self._since_update += learning
        updated = self._adapt(scores[0], scores[1:]) if learning else (False,) * len(scores[1:])
        if any(updated):
            self._since_update = 0
            inside = inside and replace(inside, crops=self._last_crops())
        confidence, *chances = map(_sigmoid, scores)
        named = dict(zip(self.measures, measured, strict=True))
        signs = likeness, resemblance, familiar, sum(mended[4:])
        return Result(box, confidence, tuple(chances), updated, named, inside, *signs)

    def _take(self, lesson: Lesson, matched: Sequence[tuple[Encoded, Tensor]]) -> None:
        settings = self._settings
        self._fitter = self._refiner and Fitter(self._refiner, settings.fit, matched)
        self._features, self._regressor = lesson.features, lesson.regressor
        self._edges = lesson.edges
        self._keyframes = torch.cat([self._features.pool(e, box[None]) for e, box in lesson.starts])
        self._positives, self._negatives = (
            Memory(lasting, count, frames, settings.keyframe_share)
            for lasting, count, frames in zip(
                (lesson.positives, lesson.negatives), settings.samples, settings.memory, strict=True
            )
        )

    def _rehearse(self, rounds: int) -> None:
        for _ in range(rounds):
            self._train_all()

    def _look(self, picture: Picture, box: Box, side: int) -> tuple[Window, Encoded, Tensor]:
        """A window around the box, its features, and the box within it."""
        window = Window.around(box, self._settings.features.target_side, side)
        within = torch.tensor(window.to_window(box), device=self._sampler.device)
        return window, self._features.encode(window.cut(picture)), within

    def _score(self, encoded: Encoded, boxes: Tensor) -> Scored:
        features = self._features.pool(encoded, boxes)
        return Scored(boxes, features, self._logits(features))

    def _mend(self, encoded: Encoded, found: Found) -> Tensor:
        box = found.box
        if self._regressor:
            mended = shifted(found.top.boxes, self._regressor(found.top.features)).mean(0)
            box = torch.lerp(box, mended, self._settings.regression)
        return self._edges.fitted(encoded, box) if self._edges else box

    def _collect(self, encoded: Encoded, box: Tensor, sure: bool = True) -> None:
        settings, (positives, negatives) = self._settings, self._settings.samples
        boxes = [
            self._sampler.positives(box, positives),
            self._sampler.negatives(box, negatives, encoded.side, settings.negative_iou),
        ]
        pooled = self._features.pool(encoded, torch.cat(boxes))
        self._positives.add(Samples(pooled[:positives], boxes[0], [encoded.pixels] * positives))
        if sure:  # Or else the true object may be among them.
            self._negatives.add(Samples(pooled[positives:], boxes[1], [encoded.pixels] * negatives))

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
