"""Accuracy, doubt and speed of gap filling, beside CSRT run from both ends in the same run."""

import time
from collections import defaultdict

import numpy as np

from annotator import every
from beside_csrt import Timed, compare, new_parser
from boxtrail import fill_gaps
from boxtrail.assist.review import DOUBTFUL
from boxtrail.clips import Clip
from boxtrail.geometry import iou
from boxtrail.tracking.registry import Choice
from boxtrail.video import Picture
from edited import Edited


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("--every", type=int, default=30)
    args = parser.parse_args()
    judged: dict[str, list[tuple[float, bool]]] = defaultdict(list)

    def run_ours(name: str, choice: Choice, clip: Clip, pictures: list[Picture]) -> Timed:
        start = time.perf_counter()
        filled = fill_gaps(Edited.of(pictures), every(clip.truth, args.every), choice.load())
        seconds = time.perf_counter() - start
        judged[name] += [
            (entry.doubt, iou(entry.box, clip.truth[frame]) < 0.5)
            for frame, entry in filled.items()
            if entry.doubt is not None
        ]
        return [entry.box for entry in filled.values()], seconds

    def print_doubts() -> None:
        for name, pairs in judged.items():
            doubts, wrong = np.transpose(sorted(pairs, key=lambda pair: -pair[0]))
            listed = doubts >= DOUBTFUL
            print(
                f"{name:18} the most doubtful tenth holds {wrong[: len(wrong) // 10].sum():.0f} of "
                f"{wrong.sum():.0f} wrong boxes; the doubts sum to {doubts.sum():.0f}; "
                f"{listed.mean():.1%} are listed, with {wrong[listed].sum():.0f} wrong ones"
            )
        judged.clear()

    options = ["--every", str(args.every)]
    compare(args, lambda clip: every(clip.truth, args.every), run_ours, options, print_doubts)


if __name__ == "__main__":
    main()
