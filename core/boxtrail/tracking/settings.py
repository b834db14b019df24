"""What can be set on each tracker. Distances are in box sides, scores are logits.

The defaults are BranchOut's `resnet` preset; presets.py has the others. A stored run or file of
heads that lacks a field was made without what that field adds, so its default must add nothing.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Self, TypeVar

from boxtrail.tracking.weights import RESNET

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Group = TypeVar("Group", bound="DataclassInstance")


class Update(StrEnum):
    """Which of BranchOut's branches an update trains."""

    STOCHASTIC = "stochastic"
    NAIVE = "naive"
    GREEDY = "greedy"


class Ablation(StrEnum):
    """What CD-CNN goes without: the four variants of its Table 1, or all offline training."""

    NONE = "none"
    SAME_FRAME = "same-frame"
    NO_DISCRIMINATION = "no-discrimination"
    SOFTMAX_ONLY = "softmax-only"
    TARGET_SPECIFIC = "target-specific"
    RANDOM_HEADS = "random-heads"


@dataclass(frozen=True)
class FeatureSettings:
    target_side: float = 72.0
    """A window is scaled so that the object is about this many pixels a side."""
    window: int = 240
    """The side of the search window, in pixels."""
    wide_window: int = 432
    """The same on a keyframe and while the object is lost."""
    calm_window: int = 0
    """The same, if not 0, after a frame on which the object was clear and barely moved."""
    context: float = 1.2
    """Features come from the box enlarged this many times."""
    length: float = 1.0
    """About how long a box's feature vector is. Learning rates hold only at one length."""
    crop: int = 0
    """The backbone sees each box as a crop of this side. With 0 it sees the window once, and the
    fields below say how boxes are pooled from its maps."""
    channels: int = 64
    """Each map is reduced to this many principal components."""
    bins: tuple[int, int] = (4, 3)
    """The pooling grid's side on the stride-8 and the stride-16 map."""
    focus: float = 2.0
    """A bin weighs exp(-focus × r²), r from the box's middle: its corners are mostly scenery."""
    whitening: float = 0.4
    """A component is divided by its variance to this power; 0.5 would amplify noise."""
    foreground: float = 0.0
    """If not 0, each map's weakest component gives way to a foreground map of this strength,
    as a share of `length`."""
    normalised: bool = False
    """Each box's features are scaled to just that length, so that light and blur matter less."""


@dataclass(frozen=True)
class FitSettings:
    """How the refiner's boxes are used."""

    size_rate: float = 0.0
    """The most of its change in size that one frame takes on. With 0 there is no refiner."""
    trusted_error: float = 0.06
    """Where it expects to be this far out, half as much is taken on."""
    trusted_score: float = -99.0
    """The same at this score: an object that is being covered keeps its size."""
    shape_rate: float = 0.02
    """Each frame, the box's shape goes this share of the way back to the keyframe's."""
    boldness: float = 0.4
    """The output has this share of the rest of the change."""
    score: float = -1.5
    """Above this score a frame becomes the recent one, that the next is matched with."""
    version: int = 1
    """Of the shipped refiner. An earlier one stays so that its runs can be replayed."""
    older: int = 0
    """If not 0, the box is also fitted by the keyframe alone, and by a box that is once to twice
    this many frames old."""


@dataclass(frozen=True)
class GlideSettings:
    """When a frame is crossed by matching pixels, without the networks."""

    frames: int = 0
    """At most so many in a row."""
    score: float = 1.5
    """They follow a frame that scored higher."""
    match: float = 0.9
    """The object's pixels correlate this well with that frame's."""


@dataclass(frozen=True)
class Settings:
    """What both trackers have."""

    backbone: str = RESNET
    """The one to use, unless the user gives a file."""
    features: FeatureSettings = FeatureSettings()
    fit: FitSettings = FitSettings()
    glide: GlideSettings = GlideSettings()

    candidates: int = 256
    """Boxes scored around the last position."""
    spread: float = 0.5
    """The standard deviation of their centres."""
    spiral: float = 0.0
    """If not 0, they lie on a spiral instead, at distances that grow by this power."""
    lead: float = 0.0
    """They are centred this share of the object's recent motion ahead."""
    round_spread: bool = False
    """They spread by the box's mean side both ways, and not further along a long object."""
    size_spread: float = 0.0
    """The standard deviation of their log sizes."""
    distance_penalty: float = 1.5
    """What a candidate's score loses for each box side of distance."""
    max_penalty: float | None = None
    """The most that it loses."""
    continuity: float = 0.0
    """What it gains for the cosine between its features and the latest boxes'."""
    summed_softmax: bool = False
    """Branches are combined by their mean probability, and not by their mean logit."""
    close_candidates: int = 64
    """Boxes scored close around the best candidate, if any."""
    close_spread: tuple[float, float, float] = (0.06, 0.04, 0.045)
    """The standard deviations of their centres, log sizes and log shapes."""
    size_rate: float = 0.85
    """The share of a change in size that one frame takes on."""
    top: int = 5
    """The object's box is the mean of this many candidates."""

    augment: bool = True
    """Keyframes are also seen mirrored, blurred, turned, on other ground, and erased."""
    view_side: int = 160
    """The side of those views' windows."""
    turn: float = 1.0
    """They are turned by 15° and 35° times this."""
    keyframe_samples: tuple[int, int] = (640, 3000)
    """Positives and negatives from the keyframes."""
    samples: tuple[int, int] = (24, 96)
    """Positives and negatives collected from a tracked frame."""
    rivals: bool = False
    """They are not drawn at random, but are its candidates: those on the object, and the best of
    those off it."""
    positive_iou: float = 0.7
    """A positive overlaps the object at least this much."""
    negative_iou: float = 0.4
    """A negative overlaps the object no more than this."""
    keyframe_negative_iou: float = 0.4
    """The same on a keyframe."""
    negative_reach: float | None = None
    """How far from the object's centre a negative's can lie, if not anywhere in the window."""
    memory: tuple[int, int] = (60, 20)
    """For how many tracked frames positives and negatives are kept."""
    keyframe_share: float = 0.2
    """The share of a step's samples that always comes from keyframes. With 0 they count as one
    frame, and are forgotten in their turn."""

    interval: int = 4
    """Frames from one periodic update to the next."""
    keyframe_rounds: int = 10
    """Updates on the keyframes."""
    move_rounds: int = 3
    """The same for a box that the tracker is moved to."""
    minings: int = 1
    """How many times an update looks for hard negatives."""
    mined_from: int = 768
    """Each time it scores this many."""
    first_mined_from: int = 0
    """If not 0, this many while it has only the keyframes' negatives, of which few are hard."""
    mined: int = 192
    """It keeps this many of the hardest."""
    steps: int = 5
    """Then it takes this many SGD steps."""
    batch: tuple[int, int] = (32, 96)
    """Positives and negatives in a step."""

    lost_score: float = -1.4
    """At a lower score no samples are collected. BranchOut's published 0 freezes learning just
    when the object changes its look."""
    teaching_scores: tuple[float, float] = (-99.0, -99.0)
    """A box that is followed gives positives, and negatives, only above these scores."""
    lost_likeness: float = 0.0
    """The same at a lower `Result.likeness`. It keeps a low gate from learning an occluder."""
    sure_likeness: float = 0.0
    """At a lower one a box is followed, but counts as weak and teaches nothing."""
    convincing_score: float = 99.0
    """Above this score, likeness does not matter."""
    persists: bool = False
    """At that likeness the object is reported as not seen, but is still followed and learned."""
    holds: bool = True
    """At a lower score the box also stays where it was."""
    widen_after: int | None = 4
    """The search widens after this many such frames in a row, if ever."""
    scout_after: int | None = None
    """After this many weak frames in a row, if ever, a second, wide window looks elsewhere."""
    alarm_score: float = -99.0
    """After a lower score it does so at once."""
    scout_score: float = -0.5
    """What it finds is taken only above this score."""
    found_score: float = 0.0
    """A wide search takes a distant box only above this score."""
    near_misses: int = 1000
    """Boxes that the regressor is fitted on."""
    near_miss_iou: float = 0.55
    """They overlap the object at least this much."""
    ridge: float = 1.0
    """The box regressor's penalty."""
    regression: float = 0.5
    """The share of the regressor's correction that is applied, to the output only."""
    edge_rate: float = 0.0
    """With a foreground map: how many box sides an edge of the output moves as the map across it
    changes by 1 from the keyframes'."""

    recalled: tuple[int, int] = (100, 300)
    """A gap's positives and negatives that come from the track's other keyframes."""
    gaps: Mapping[str, Mapping[str, Any]] = field(default_factory=dict, hash=False)
    """For each kind of gap, the fields that have other values there, as `restored` takes them."""

    def for_gap(self, kind: str) -> Self:
        return restored(self, self.gaps.get(kind, {}))


@dataclass(frozen=True)
class EnsembleSettings:
    shallow: int = 5
    """Branches of one layer."""
    deep: int = 5
    """Branches of two layers."""
    hidden: int = 64
    """Hidden units of a two-layer branch."""
    dropout: float = 0.2
    """The share of hidden units silenced for each training sample."""
    deviations: tuple[float, float, float] = (0.1, 0.5, 0.125)
    """Of the first weights: of a one-layer branch, and of the two layers of the others."""
    shallow_rate: float = 3.0
    """The learning rate of a one-layer branch."""
    first_rate: float = 3.0
    """The learning rate of a two-layer branch's first layer."""
    bias_rate: float = 0.1
    """The learning rate of that layer's biases."""
    other_rate: float = 0.1
    """The learning rate of its second layer, and of each branch's last bias."""
    momentum: float = 0.9
    decay: float = 0.0


@dataclass(frozen=True)
class BranchOutSettings(Settings):
    ensemble: EnsembleSettings = EnsembleSettings()
    update: Update = Update.STOCHASTIC
    selection: float = 0.5
    """The chance that an update trains a given branch; for greedy updates, its mean."""
    failure_score: float = 0.0
    """A lower score brings an update sooner."""
    failure_interval: int = 2
    """That is, after this many frames."""


@dataclass(frozen=True)
class CdCnnSettings(Settings):
    ablation: Ablation = Ablation.NONE
    widths: tuple[int, int, int, int] = (128, 64, 64, 32)
    """The outputs of fc1 to fc4. fc2's is the embedding Φ."""
    beta: float = 1.0
    """β in Eq. 4."""
    trade_offs: tuple[float, float] = (10.0, 10.0)
    """λ and μ in Eq. 7."""
    rates: tuple[float, float] = (1e-3, 1e-3)
    """The learning rates of fc1 and of the other layers."""
    momentum: float = 0.9
    dropout: float = 0.0
    """The share of a sample's features that an online step silences. Without it the first
    layer leans on a few features, and loses the object when those change."""
    max_gradient: float | None = None
    """A longer gradient is shortened to this."""
    update_score: float = 2.944
    """An update needs a higher score. This one is a probability of 0.95."""


def restored(defaults: Group, stored: Mapping[str, Any]) -> Group:
    """Settings from their JSON. A field that was added since has its value in `defaults`."""
    values: dict[str, Any] = {}
    for name, value in stored.items():
        default = getattr(defaults, name)
        if is_dataclass(default) and not isinstance(default, type):
            values[name] = restored(default, value)
        else:
            values[name] = type(default)(value) if isinstance(default, tuple | StrEnum) else value
    return replace(defaults, **values)
