"""Plot accuracy against speed beside the peers, from what tracking.py printed."""

import argparse
import re
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure

from boxtrail.tracking.registry import TRACKERS, Choice

OPENCV = {
    "otb": {"NanoTrack": (5.0, 0.580), "VitTrack": (5.0, 0.483)},
    "hd": {"NanoTrack": (5.0, 0.654), "VitTrack": (5.0, 0.600)},
}
"""Measured apart on the same clips: about how many times CSRT's speed, and the AUC."""
PUBLISHED = {"otb": {"SiamBAN": 0.683, "MDNet": 0.647}}
OURS = {
    f"{name}-{preset}": kind.title + f", {preset}" * (preset != Choice.preset)
    for name, kind in TRACKERS.items()
    for preset in kind.presets
}
Points = dict[str, tuple[float, float]]


def read(printed: str) -> dict[str, Points]:
    """For each set and tracker, the means over seeds."""
    sets: dict[str, Points] = defaultdict(dict)
    for name, text in re.findall(r"^(\w+): .* threads\n((?:.+\n)+)", printed, re.M):
        for key, title in {"CSRT": "CSRT", **OURS}.items():
            speeds = re.findall(rf"^{key}\S* .* fps +(\S+)", text, re.M)
            areas = re.findall(rf"^{key}\S* +(\S+) +[\d.]+$", text, re.M)
            if speeds:
                sets[name][title] = fmean(map(float, speeds)), fmean(map(float, areas))
    return sets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("printed", type=Path)
    parser.add_argument("--plot", type=Path, default=Path(__file__).parents[1] / "docs/peers.png")
    args = parser.parse_args()
    sets = read(args.printed.read_text(encoding="utf-8"))
    figure = Figure((4.6 * len(sets), 3.4), dpi=100, layout="constrained")
    for name, axes in zip(sets, figure.subplots(1, len(sets), squeeze=False)[0], strict=True):
        points, lines = sets[name] | OPENCV.get(name, {}), PUBLISHED.get(name, {})
        right = 1.5 * max(speed for speed, _ in points.values())
        for title, point in points.items():
            axes.plot(*point, "o", color="C0" if title in OURS.values() else "grey")
            rise = -14 if any(0 < area - point[1] < 0.02 for area in lines.values()) else 6
            axes.annotate(title, point, (0, rise), textcoords="offset points", ha="center")
        for title, area in lines.items():
            axes.axhline(area, color="grey", linestyle=":")
            axes.text(0.99 * right, area + 0.003, title, ha="right", color="grey")
        axes.set(title=name, xlabel="Speed, × CSRT's", ylabel="AUC")
        axes.set(xlim=(0, right), ylim=(0.46, 0.77))
    figure.savefig(args.plot)


if __name__ == "__main__":
    main()
