"""What both trackers do on each frame: search a window, collect samples, perhaps train."""

import copy
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Generic, NamedTuple, Self, TypeVar

import torch
from torch import Tensor

from boxtrail.errors import BoxtrailError
from boxtrail.geometry import Box, Size
from boxtrail.odds import sigmoid
from boxtrail.tracking import insight
from boxtrail.tracking.backbone import Backbone
from boxtrail.tracking.bearing import SURE_SCORE, Bearing, kept_in_view
from boxtrail.tracking.device import keep_to
from boxtrail.tracking.examples import Lesson, study
from boxtrail.tracking.experience import Experience
from boxtrail.tracking.features import Encoded
from boxtrail.tracking.fitting import Fit, Fitter
from boxtrail.tracking.glide import Glide
from boxtrail.tracking.heads import Heads
from boxtrail.tracking.interface import Example, Gap, Insight, Result, Tracker, picture_size
from boxtrail.tracking.likeness import Likeness, direction_of
from boxtrail.tracking.reading import Reading, judge, read
from boxtrail.tracking.refiner import Refiner
from boxtrail.tracking.sampling import Sampler, lattice, shifted
from boxtrail.tracking.search import Found, Scored, candidates, combined, search
from boxtrail.tracking.settings import Settings
from boxtrail.tracking.windows import Window
from boxtrail.video import Pixels

Own = TypeVar("Own", bound=Settings)
SCOUT_STEPS = 23


class View(NamedTuple):
    window: Window
    encoded: Encoded
    size: Size  # of the picture


class OnlineTracker(Tracker, Generic[Own]):
    measures: tuple[str, ...]
    """The names of what `_assess` measures."""
    _inside: Insight | None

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

    @property
    def cores(self) -> int:
        return torch.get_num_threads() if self._backbone.device.type == "cpu" else 1

    def keep_to(self, threads: int) -> None:
        keep_to(threads)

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
        self._glide: Glide | None = None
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
        one = copy.deepcopy(self, {id(self._experience): None})
        one._settings = settings = self._settings.for_gap(kind)
        ends, sampler = [first.checked(), last.checked()], one._sampler
        lesson = study(ends, self._backbone, settings, sampler, self._features.projections)
        lesson.positives.append(self._experience.positives.lasting(sampler, settings.recalled[0]))
        lesson.negatives.append(self._experience.negatives.lasting(sampler, settings.recalled[1]))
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
            self._experience.collect(encoded, box)
        self._start_on(example.box, encoded, box)
        self._rehearse(self._settings.move_rounds)

    @torch.inference_mode()
    def fork(self) -> Self:
        return copy.deepcopy(self)

    def steer(self, towards: Box, share: float) -> None:
        self._bearing.steer(towards, share)

    @torch.inference_mode()
    def update(self, frame: Pixels) -> Result:
        if not hasattr(self, "_bearing"):
            raise BoxtrailError("Call init with a frame and a box before update.")
        size = picture_size(frame)
        if self._glide and (result := self._glide.over(frame, self._bearing)):
            self.view = None
            return replace(result, insight=self._insight())
        if place := self._bearing.place_to_scout(size):
            self._scout(frame, place)
        window, encoded, _ = self._look(frame, self._bearing.expected, self._bearing.window_side)
        self.view = View(window, encoded, size)
        result, glide = self._follow(self.view, learning=True), self._settings.glide
        if glide.frames and result.seen and result.confidence > sigmoid(glide.score):
            self._glide = Glide(frame, self._bearing.box, result, glide)
        return result

    @torch.inference_mode()
    def revisit(self, view: object) -> Result | None:
        assert isinstance(view, View)
        return self._follow(view, False) if self._bearing.is_served_by(view.window) else None

    def _scout(self, frame: Pixels, place: Box) -> None:
        window, encoded, box = self._look(frame, place, self._settings.features.wide_window)
        boxes, features, logits = self._score(encoded, lattice(box, window.side, SCOUT_STEPS))
        logit, row = combined(logits, self._settings).max(0, keepdim=True)
        best, [score] = read(boxes[row][0], logit)
        if self._bearing.jumps_to(window.to_picture(*best), score):
            self._likeness.follow(direction_of(features[row]), 1.0)
            if self._fitter:
                self._fitter.forget_since_sure()

    def _follow(self, view: View, learning: bool) -> Result:
        settings, (window, encoded, size) = self._settings, view
        self._glide = None  # It went on from the search before.
        found, fit, reading = self._measure(view)
        likeness = self._likeness.relative(reading.cosines[0])
        believed = self._bearing.believes(reading.best, reading.scores[0])
        familiar, seen, scores, trust = judge(reading, believed, likeness, settings)
        self._bearing.advance(window, reading.best, trust, seen, size)
        box = kept_in_view(window.to_picture(*reading.shown), size) if seen else self._bearing.box
        self._searched, self._inside = (found, view), None
        inside = self._insight()

        if familiar:
            self._likeness.take(found.direction, reading.cosines[0])
        if seen and settings.continuity:
            self._likeness.follow(found.direction)
        if self._fitter and fit and seen and scores[0] > settings.fit.score:
            self._fitter.take(fit, trust > SURE_SCORE)
        if seen and learning and trust > settings.teaching_scores[0]:
            sure = trust > settings.teaching_scores[1]
            self._experience.collect(encoded, found.box, sure, found.rough)
        self._since_update += learning
        updated = self._adapt(scores[0], scores[1:]) if learning else (False,) * len(scores[1:])
        if any(updated):
            self._since_update, self._inside = 0, None
            inside = inside and replace(inside, crops=self._experience.last_crops())

        confidence, *chances = map(sigmoid, scores)
        named = dict(zip(self.measures, reading.measures, strict=True))
        signs = likeness, reading.cosines[1], familiar, reading.misfit[0]
        return Result(box, confidence, tuple(chances), updated, named, inside, *signs)

    def _insight(self) -> Insight | None:
        """Into the latest search, if anyone is inspecting. It holds until the model is trained."""
        if self.inspecting and not self._inside:
            found, (window, encoded, _) = self._searched
            side, scorer = self._features.heat_side, partial(self._score, encoded)
            self._inside = insight.look_inside(found, window, side, scorer, self._settings)
        return self._inside if self.inspecting else None

    def _measure(self, view: View) -> tuple[Found, Fit | None, Reading]:
        """The part of a frame that runs on the device, up to its one read."""
        settings, bearing, (window, encoded, _) = self._settings, self._bearing, view
        last = torch.tensor(window.to_window(bearing.expected), device=self._sampler.device)
        boxes = candidates(last, window, bearing.wide, self._sampler, settings)
        scorer = partial(self._score, encoded)
        found = search(boxes, scorer, self._likeness.latest, self._sampler, settings)
        shown, fit = self._mend(encoded, found), None
        if self._fitter:
            fit = self._fitter.fit(encoded, window, shown, found.top.logits.mean())
            found, shown = found._replace(box=fit.box), fit.shown
        logits, measures = self._assess(encoded, found)
        logits = torch.stack([logits, found.rough.logits[0]])
        scores, held = torch.cat([combined(logits, settings)[:, None], logits], 1)
        cosines = self._likeness.cosines(found.direction)
        misfit = fit.error if fit else last.new_zeros(1)
        return found, fit, Reading(*read(found.box, shown, scores, held, measures, cosines, misfit))

    def _take(self, lesson: Lesson, matched: Sequence[tuple[Encoded, Tensor]]) -> None:
        settings = self._settings
        self._fitter = self._refiner and Fitter(self._refiner, settings.fit, matched)
        self._features, self._regressor = lesson.features, lesson.regressor
        self._edges = lesson.edges
        self._keyframes = torch.cat([self._features.pool(e, box[None]) for e, box in lesson.starts])
        self._experience = Experience(lesson, settings, self._sampler)

    def _rehearse(self, rounds: int) -> None:
        for _ in range(rounds):
            self._train_all()

    def _look(self, picture: Pixels, box: Box, side: int) -> tuple[Window, Encoded, Tensor]:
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
