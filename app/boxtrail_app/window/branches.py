"""The names and colours of a run's branches and measures, the same in every view."""

import json
from functools import lru_cache
from typing import NamedTuple

from PySide6.QtGui import QColor

from boxtrail.document.run import Run
from boxtrail_app.window import theme


class Line(NamedTuple):
    name: str
    colour: str
    group: str  # in the legend


MEASURES = {
    "spread": Line("Top five's spread", theme.SHALLOW_BRANCHES[2], "Top five's spread"),
    "continuity": Line("Continuity distance", theme.DEEP_BRANCHES[0], "Continuity distance"),
    "bound": Line("Error-bound term", theme.DEEP_BRANCHES[3], "Error-bound term"),
}
CLASSIFIER = Line("Classifier", theme.DEEP_BRANCHES[1], "")


def branch_lines(run: Run | None, count: int) -> tuple[Line, ...]:
    if run and run.tracker == "cdcnn":
        return (CLASSIFIER,)
    return _lines(run.settings if run else "{}", count)


@lru_cache(maxsize=64)
def _lines(settings: str, count: int) -> tuple[Line, ...]:
    shallow = json.loads(settings).get("ensemble", {}).get("shallow", count // 2)
    lines = []
    for branch in range(count):
        deep = branch >= shallow
        colours = theme.DEEP_BRANCHES if deep else theme.SHALLOW_BRANCHES
        lap, at = divmod(branch - shallow * deep, len(colours))
        colour = QColor(colours[at]).lighter((100, 140, 70)[lap % 3]).name()
        depth, group = ("two layers", "Two-layer") if deep else ("one layer", "One-layer")
        lines.append(Line(f"Branch {branch + 1}, {depth}", colour, f"{group} branches"))
    return tuple(lines)
