"""What can be set on each tracker. Distances are in box sides, scores are logits."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FeatureSettings:
    target_side: float = 72.0
    """A window is scaled so that the object is about this many pixels a side."""
    window: int = 240
    """The side of the search window, in pixels."""
    wide_window: int = 432
    """The same on a keyframe and while the object is lost."""
    context: float = 1.2
    """Features are pooled from the box enlarged this many times."""
    channels: int = 64
    """Each map is reduced to this many principal components."""
    bins: tuple[int, int] = (4, 3)
    """The pooling grid's side on the stride-8 and the stride-16 map."""
    focus: float = 2.0
    """A bin weighs exp(-focus × r²), r from the box's middle: its corners are mostly scenery."""
    whitening: float = 0.4
    """A component is divided by its variance to this power; 0.5 would amplify noise."""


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
    first_rate: float = 3.0
    """The learning rate of the first layer, whose inputs have about unit length."""
    other_rate: float = 0.1
    """The learning rate of the second layer and of the biases."""
    momentum: float = 0.9


@dataclass(frozen=True)
class BranchOutSettings:
    features: FeatureSettings = FeatureSettings()
    ensemble: EnsembleSettings = EnsembleSettings()

    candidates: int = 256
    """Boxes scored around the last position."""
    spread: float = 0.5
    """The standard deviation of their centres."""
    distance_penalty: float = 1.5
    """What a candidate's score loses for each box side of distance."""
    close_candidates: int = 64
    """Boxes scored close around the best candidate."""
    close_spread: tuple[float, float, float] = (0.06, 0.04, 0.045)
    """The standard deviations of their centres, log sizes and log shapes."""
    size_rate: float = 0.85
    """The share of a change in size that one frame takes on."""
    top: int = 5
    """The object's box is the mean of this many of them."""

    selection: float = 0.5
    """The chance that an update trains a given branch."""
    keyframe_rounds: int = 10
    """Rounds of mining and training on the keyframes."""
    move_rounds: int = 3
    """The same for a box that the tracker is moved to."""
    steps: int = 5
    """SGD steps in a round; an update is one round."""
    batch: tuple[int, int] = (32, 96)
    """Positives and negatives in a step."""
    mined_from: int = 768
    """A round trains on the hardest of this many negatives."""
    keyframe_share: float = 0.2
    """The share of a step's samples that always comes from keyframes."""
    samples: tuple[int, int] = (24, 96)
    """Positives and negatives collected from a tracked frame."""
    memory: tuple[int, int] = (60, 20)
    """For how many tracked frames positives and negatives are kept."""
    negative_iou: float = 0.4
    """A negative overlaps the object no more than this."""
    interval: int = 4
    """Frames from one periodic update to the next."""

    failure_score: float = 0.0
    """A lower score brings an update on every other frame."""
    lost_score: float = -1.4
    """At a lower score the box stays where it was and no samples are collected. The paper's 0
    freezes learning just when the object changes its look."""
    widen_after: int = 4
    """The search widens after this many such frames in a row."""
    found_score: float = 0.0
    """A wide search takes a distant box only above this score."""
    ridge: float = 1.0
    """The box regressor's penalty."""
    regression: float = 0.5
    """The share of the regressor's correction that is applied, to the output only."""
