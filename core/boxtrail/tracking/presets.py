"""Each tracker's presets. docs/trackers.md sets them beside the papers."""

import math
from dataclasses import replace
from typing import Any

from boxtrail.tracking.settings import (
    BranchOutSettings,
    CdCnnSettings,
    EnsembleSettings,
    FeatureSettings,
    FitSettings,
    GlideSettings,
    Settings,
)
from boxtrail.tracking.weights import MOBILENET

_ONE_GAUSSIAN_SEARCH: dict[str, Any] = {
    "spread": 0.3,
    "round_spread": True,
    "size_spread": math.log(1.05),
    "distance_penalty": 0.0,
    "close_candidates": 0,
    "size_rate": 1.0,
    "holds": False,
    "augment": False,
    "keyframe_share": 0.0,
    "move_rounds": 1,
}

# In a gap the object is known to be there, and its look at both ends is known too. So a pass
# goes on at far lower scores, leans more on keyframes, and needs less of everything.
_IN_GAP: dict[str, Any] = {
    "features": {
        "window": 208,
        "wide_window": 240,
        "calm_window": 160,
        "focus": 1.0,
        "foreground": 0.15,
    },
    "candidates": 192,
    "view_side": 128,
    "turn": 1.6,
    "keyframe_samples": [400, 1000],
    "near_misses": 600,
    "keyframe_rounds": 6,
    "memory": [20, 10],
    "keyframe_share": 0.45,
    "interval": 10,
    "close_spread": [0.06, 0.035, 0.035],
    "samples": [12, 48],
    "recalled": [300, 900],
    "edge_rate": 0.25,
    "lost_score": -5.0,
    "lost_likeness": 0.28,
    "widen_after": None,
}

# Here learning the two ends would take far longer than tracking between them.
_IN_SHORT_GAP: dict[str, Any] = {
    **_IN_GAP,
    "features": _IN_GAP["features"] | {"wide_window": 208},
    "augment": False,
    "keyframe_samples": [200, 500],
    "near_misses": 300,
    "keyframe_rounds": 2,
    "memory": [5, 5],
}

# A second try looks further, and learns sooner and through sudden changes.
_IN_DISPUTED_GAP: dict[str, Any] = {
    **_IN_GAP,
    "features": _IN_GAP["features"] | {"window": 240, "wide_window": 304, "foreground": 0.3},
    "candidates": 256,
    "turn": 2.4,
    "interval": 4,
    "persists": True,
}
_GAPS = {"usual": _IN_GAP, "short": _IN_SHORT_GAP, "disputed": _IN_DISPUTED_GAP}

# The refiner fits the box, so the classifier has only to find the object: it sees one size,
# and a wide margin between its positives and its negatives.
_LOOKS = FeatureSettings(wide_window=336, normalised=True)
_REFINED: dict[str, Any] = {
    "backbone": MOBILENET,
    "fit": FitSettings(
        size_rate=0.55, trusted_score=-0.5, shape_rate=0.012, boldness=0.55, older=30, version=2
    ),
    "glide": GlideSettings(frames=2),
    "regression": 0.12,
    "near_misses": 600,
    "spiral": 0.7,
    "lead": 0.6,
    "max_penalty": 2.5,
    "continuity": 2.0,
    "close_candidates": 0,
    "top": 3,
    "turn": 1.6,
    "positive_iou": 0.55,
    "samples": (12, 40),
    "rivals": True,
    "mined_from": 192,
    "first_mined_from": 512,
    "mined": 96,
    "batch": (32, 64),
    "lost_score": -3.5,
    "teaching_scores": (-1.4, -0.7),
    "widen_after": None,
    "scout_after": 4,
    "alarm_score": -0.7,
    "scout_score": 0.5,
    "sure_likeness": 0.35,
    "convincing_score": 1.5,
}
_REFINED_GAPS = {
    kind: fields
    | {
        "features": fields["features"] | {"focus": 4.0, "foreground": 0.3},
        "continuity": 0.0,
        "candidates": 128,
        "keyframe_rounds": min(fields["keyframe_rounds"], 4),
        "scout_after": None,
        "edge_rate": 0.0,
        "sure_likeness": 0.0,
        "convincing_score": 99.0,
        "interval": min(fields["interval"], 6),
    }
    for kind, fields in _GAPS.items()
}

_FAST = BranchOutSettings(
    **_REFINED,
    features=replace(_LOOKS, window=208, calm_window=144, context=1.25, channels=48, focus=5.0),
    candidates=168,
    negative_iou=0.35,
    keyframe_negative_iou=0.35,
    steps=4,
    keyframe_rounds=16,
    interval=6,
    failure_score=2.0,
    failure_interval=3,
    ensemble=EnsembleSettings(hidden=8, deviations=(0.1, 0.5, 0.35)),
    gaps=_REFINED_GAPS,
)

BRANCHOUT: dict[str, Settings] = {
    "fast": _FAST,
    "draft": replace(_FAST, glide=GlideSettings(frames=6, score=0.0, match=0.7)),
    "resnet": BranchOutSettings(gaps=_GAPS),
    "paper": BranchOutSettings(
        **_ONE_GAUSSIAN_SEARCH,
        features=FeatureSettings(75, 400, 640, context=107 / 75, length=100, crop=107),
        ensemble=EnsembleSettings(
            hidden=512,
            dropout=0.5,
            deviations=(0.01, 0.01, 0.01),
            shallow_rate=1e-3,
            first_rate=1e-4,
            bias_rate=1e-4,
            other_rate=1e-3,
            decay=5e-4,
        ),
        summed_softmax=True,
        top=1,
        keyframe_samples=(500, 5000),
        samples=(50, 200),
        negative_iou=0.3,
        keyframe_negative_iou=0.5,
        memory=(20, 20),
        interval=10,
        failure_interval=1,
        keyframe_rounds=1,
        minings=30,
        mined_from=1024,
        mined=92,
        steps=1,
        batch=(36, 92),
        lost_score=0.0,
        widen_after=11,
        near_miss_iou=0.6,
        ridge=1000.0,
        regression=1.0,
    ),
}

_CDCNN: dict[str, Any] = {
    "distance_penalty": 5.0,
    "keyframe_rounds": 14,
    "ridge": 40.0**2,
    "rates": (1e-3, 3e-4),
    "dropout": 0.5,
    "max_gradient": 20.0,
    "update_score": -1.4,
}
# Its logits are larger than BranchOut's, and say less.
_CDCNN_SCALE: dict[str, Any] = {
    "fit": FitSettings(size_rate=0.35, trusted_error=0.045, boldness=0.2, older=30, version=2),
    "continuity": 5.0,
    "max_penalty": 8.0,
    "alarm_score": -3.0,
    "convincing_score": 99.0,
}


def _updating(gaps: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    return {kind: fields | {"update_score": -5.0} for kind, fields in gaps.items()}


CDCNN: dict[str, Settings] = {
    "fast": CdCnnSettings(
        **_REFINED | _CDCNN | _CDCNN_SCALE,
        features=replace(_LOOKS, window=224, calm_window=176, context=1.45, length=40, channels=80),
        candidates=192,
        negative_iou=0.25,
        keyframe_negative_iou=0.25,
        interval=4,
        widths=(64, 64, 64, 32),
        gaps=_updating(_REFINED_GAPS),
    ),
    "resnet": CdCnnSettings(
        **_CDCNN,
        features=FeatureSettings(length=40, channels=96),
        size_rate=0.4,
        negative_iou=0.5,
        keyframe_negative_iou=0.6,
        interval=3,
        regression=0.8,
        gaps=_updating(_GAPS),
    ),
    "paper": CdCnnSettings(
        **_ONE_GAUSSIAN_SEARCH,
        features=FeatureSettings(160, 800, 800, context=1.0, length=16, crop=224),
        candidates=800,
        keyframe_samples=(100, 400),
        samples=(32, 96),
        positive_iou=0.9,
        negative_iou=0.6,
        keyframe_negative_iou=0.6,
        negative_reach=1.0,
        memory=(1, 1),
        interval=5,
        keyframe_rounds=10,
        mined_from=96,
        mined=96,
        steps=30,
        lost_score=2.944,
        widen_after=None,
        regression=0.0,
    ),
}
