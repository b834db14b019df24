"""Both papers' ablations with the resnet presets: success AUC over seeds, and branch diversity."""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean, stdev

import numpy as np

from boxtrail.clips import Clip
from boxtrail.evaluation.overlap import compare
from boxtrail.evaluation.protocols import Otb
from boxtrail.formats.regions import Region
from boxtrail.tracking.registry import Choice
from boxtrail.tracking.settings import Ablation, Update
from boxtrail.tracking.variants import Variant
from clips import read_set
from pool import new_pool

Run = tuple[Choice, int]
DIVERSITY_EVERY = 10


def branchout_variants(pretrained: Path | None) -> list[Choice]:
    variants = [Variant(update) for update in Update]
    variants += [Variant(branches=(10, 0)), Variant(branches=(0, 10))]
    choices = [Choice(preset="resnet", variant=variant) for variant in variants]
    if pretrained:  # The paper's Table 2.
        five = [Variant(update, (0, 5)) for update in (Update.STOCHASTIC, Update.NAIVE)]
        choices += [Choice(heads=pretrained, variant=variant) for variant in five]
    return choices


def on_clip(runs: Sequence[Run], clip: Clip) -> list[tuple[float, float, float]]:
    """For each run: the AUC, and the disagreement of all branches and of those of equal depth."""
    with clip.open() as video:
        frames = list(video)
    figures = []
    for choice, seed in runs:
        tracker, regions, matrices = replace(choice, seed=seed).load(), [clip.region(0)], []
        tracker.init(frames[0], clip.truth[0])
        for number, frame in enumerate(frames[1:], 1):
            tracker.inspecting = choice.name == "branchout" and number % DIVERSITY_EVERY == 0
            result = tracker.update(frame)
            regions.append(Region(result.box.clipped(video.size)))
            matrices += [result.insight.disagreement] if result.insight else []
        diversity = (np.nan, np.nan)
        if matrices:
            matrix = np.mean(matrices, 0)
            deep = np.arange(len(matrix)) >= (choice.variant.branches or (5, 5))[0]
            others = ~np.eye(len(matrix), dtype=bool)
            diversity = matrix[others].mean(), matrix[others & (deep == deep[:, None])].mean()
        figures.append((Otb().figures([compare(clip, regions)])["AUC"], *diversity))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracker", choices=["branchout", "cdcnn"])
    parser.add_argument("sets", type=Path, nargs="+", help="folders of labelled clips")
    parser.add_argument("--pretrained", type=Path, help="from `boxtrail train branchout`")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--skip", nargs="+", default=[], help="words of variants' titles")
    args = parser.parse_args()
    ablations = dict.fromkeys([Ablation.NONE, Ablation.RANDOM_HEADS, *Ablation])
    choices = [
        Choice("cdcnn", "resnet", variant=Variant(ablation=ablation)) for ablation in ablations
    ]
    choices = branchout_variants(args.pretrained) if args.tracker == "branchout" else choices
    choices = [c for c in choices if not any(word in c.title for word in args.skip)]
    clips = [(folder.name, clip) for folder in args.sets for clip in read_set(folder)]
    clips.sort(key=lambda pair: -pair[1].length)
    with new_pool() as pool:
        for choice in choices:
            work = partial(on_clip, list(product([choice], args.seeds)))
            by_set = defaultdict(list)
            for (name, _), figures in zip(
                clips, pool.map(work, [c for _, c in clips], 1), strict=True
            ):
                by_set[name].append(figures)
            print(choice.title)
            for name, figures_of_set in by_set.items():
                aucs, every, alike = np.mean(figures_of_set, 0).T.tolist()
                spread = stdev(aucs) if len(aucs) > 1 else 0
                line = f"  {name:6} AUC {fmean(aucs):.3f} ± {spread:.3f} {np.round(aucs, 3)}"
                if choice.name == "branchout":
                    line += f", diversity {np.round(every, 3)}, at equal depth {np.round(alike, 3)}"
                print(line, flush=True)


if __name__ == "__main__":
    main()
