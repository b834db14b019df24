"""What is known of the inside of one run, frame by frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations

from boxtrail.document.entry import Entry
from boxtrail.tracking.interface import Insight, Result

KEPT_INSIGHTS = 1000
SAME_SCORE = 1e-4


@dataclass
class Trace:
    results: dict[int, Result] = field(default_factory=dict)
    insights: dict[int, Insight] = field(default_factory=dict)
    """The latest to arrive; each takes some 40 kB."""
    differs_from: int | None = None
    """The first frame on which a replay did not give the stored score."""

    def add(self, frame: int, result: Result, stored: Entry | None = None) -> None:
        self.results[frame] = replace(result, insight=None)
        if result.insight:
            self.insights.pop(frame, None)
            self.insights[frame] = result.insight
            if len(self.insights) > KEPT_INSIGHTS:
                del self.insights[next(iter(self.insights))]
        if self.differs_from is None and stored and stored.confidence is not None:
            same = abs(stored.confidence - result.confidence) <= SAME_SCORE
            self.differs_from = None if same else frame


def columns(result: Result | Entry, insight: Insight | None = None) -> Mapping[str, object]:
    """A frame's row in a table. Branches count from 1, as they do on screen."""
    row: dict[str, object] = {**result.box._asdict(), "score": result.confidence}
    row |= result.measures
    row |= {f"score_{k}": score for k, score in enumerate(result.branch_scores, 1)}
    row |= {f"trained_{k}": int(trained) for k, trained in enumerate(result.updated, 1)}
    if insight:
        for k, box in enumerate(insight.boxes, 1):
            row |= {f"{name}_{k}": value for name, value in box._asdict().items()}
        for j, k in combinations(range(len(insight.boxes)), 2):
            row[f"disagreement_{j + 1}_{k + 1}"] = float(insight.disagreement[j, k])
    return row
