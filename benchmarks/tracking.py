"""Accuracy and speed of tracking from the first box, beside OpenCV's CSRT in the same run."""

import time

from beside_csrt import Timed, compare, new_parser
from boxtrail.clips import Clip
from boxtrail.tracking.interface import picture_size
from boxtrail.tracking.registry import Choice
from boxtrail.video import Picture


def run_ours(_: str, choice: Choice, clip: Clip, pictures: list[Picture]) -> Timed:
    tracker, size = choice.load(), picture_size(pictures[0])
    tracker.init(pictures[0], clip.truth[0])
    start = time.perf_counter()
    boxes = [tracker.update(picture).box.clipped(size) for picture in pictures[1:]]
    return [clip.truth[0], *boxes], time.perf_counter() - start


if __name__ == "__main__":
    compare(new_parser(__doc__).parse_args(), lambda clip: {0: clip.truth[0]}, run_ours)
