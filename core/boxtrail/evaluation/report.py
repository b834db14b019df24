"""Tables and plots of the outcomes of one tracker or several."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from boxtrail.evaluation.overlap import Outcome
from boxtrail.evaluation.protocols import Protocol
from boxtrail.files import replacing
from boxtrail.table import write_table

Outcomes = Mapping[str, Sequence[Outcome]]
"""By the tracker's name."""
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
PLOTS_ACROSS, MAX_PANELS = 4, 48


class Group(NamedTuple):
    kind: str  # all, attribute or clip
    name: str
    outcomes: Outcomes

    @property
    def clips(self) -> int:
        return len({outcome.clip.name for outcome in next(iter(self.outcomes.values()))})


def groups(outcomes: Outcomes) -> Iterator[Group]:
    """Each clip, each attribute, and then everything."""
    found: dict[tuple[str, str], dict[str, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    for tracker, runs in outcomes.items():
        for outcome in runs:
            found["clip", outcome.clip.name][tracker].append(outcome)
            for name in outcome.clip.attributes:
                if (part := outcome.with_attribute(name)).counted.any():
                    found["attribute", name][tracker].append(part)
    for kind in ("clip", "attribute"):
        yield from (Group(*key, found[key]) for key in sorted(found) if key[0] == kind)
    yield Group("all", "all clips", outcomes)


def write_report(folder: Path, protocol: Protocol, outcomes: Outcomes) -> None:
    every = list(groups(outcomes))
    rows = [
        {"tracker": tracker, "kind": group.kind, "name": group.name, "clips": group.clips}
        | protocol.figures(runs)
        for group in every
        for tracker, runs in group.outcomes.items()
    ]
    write_table(folder / "scores.csv", rows)
    attributes = [group for group in every if group.kind == "attribute"][:MAX_PANELS]
    for at, curve in enumerate(protocol.curves(next(iter(outcomes.values())))):
        _plot(folder / f"{curve.name}.png", protocol, at, every[-1:])
        if attributes:
            _plot(folder / f"{curve.name}-by-attribute.png", protocol, at, attributes)


def _plot(file: Path, protocol: Protocol, which: int, panels: Sequence[Group]) -> None:
    from matplotlib import rc_context  # Slow to import, and tables do without it.
    from matplotlib.figure import Figure

    across = min(len(panels), PLOTS_ACROSS)
    down, (width, height) = math.ceil(len(panels) / across), (4, 3.2) if across > 1 else (6.4, 4.8)
    with rc_context({"text.parse_math": False}):
        figure = Figure((width * across, height * down), layout="constrained")
        for place, group in enumerate(panels, 1):
            axes, labels = figure.add_subplot(down, across, place), []
            for at, (tracker, runs) in enumerate(group.outcomes.items()):
                curve, (lap, colour) = protocol.curves(runs)[which], divmod(at, len(COLOURS))
                style = ("-", "--", ":")[lap % 3] + "o" * (len(curve.xs) < 10)
                axes.plot(curve.xs, curve.ys, style, color=COLOURS[colour])
                score = protocol.figures(runs)[curve.figure]
                labels.append(tracker + (f": {score:.3f}" if math.isfinite(score) else ""))
            title = f"{curve.name.capitalize().replace('-', ' ')}, {group.name} ({group.clips})"
            axes.set(title=title, xlabel=curve.across, ylabel=curve.up, ylim=(0, 1.02))
            axes.margins(x=0.01)
            axes.grid(alpha=0.3)
            axes.legend(axes.lines, labels, title=curve.figure, fontsize="small")
        with replacing(file) as draft:
            figure.savefig(draft, dpi=120)
