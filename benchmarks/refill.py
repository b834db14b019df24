"""The wait for a refill after a keyframe is moved, and the memory that long gaps take."""

import argparse
import time
from pathlib import Path
from statistics import median

import psutil

from annotator import Annotator, every
from boxtrail.clips import Clip
from boxtrail.tracking.registry import Choice
from clips import read_clip
from edited import Edited

GAPS = (300, 3000)


def refill_seconds(clip: Clip) -> list[float]:
    """Each is for a new box in the middle of a 30-frame gap, with decoding."""
    with clip.open() as video:
        annotator, seconds = Annotator(video, Choice(), every(clip.truth, 30)), []
        annotator.fill()
        for frame in range(15, clip.length - 15, 60):
            start = time.perf_counter()
            annotator.draw(frame, clip.truth[frame])
            seconds.append(time.perf_counter() - start)
    return seconds


def peak_megabytes(clip: Clip, length: int) -> float:
    """The clip is played to and fro for one gap of this length."""
    with clip.open() as video:
        turn = min(clip.length - 1, 100)
        pictures = [video[frame] for frame in range(turn + 1)]
    order = [abs((frame + turn) % (2 * turn) - turn) for frame in range(length + 1)]
    ends = {frame: clip.truth[order[frame]] for frame in (0, length)}
    annotator = Annotator(Edited.of([pictures[at] for at in order]), Choice(), ends)
    process, sizes = psutil.Process(), []
    annotator.fill(lambda _: sizes.append(process.memory_info().rss))
    return float(max(sizes)) / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path, nargs="+", help="labelled clips' folders")
    clips = [read_clip(folder) for folder in parser.parse_args().clips]
    for length in GAPS:
        print(f"A gap of {length} frames: {peak_megabytes(clips[0], length):.0f} MB at most")
    for clip in clips:
        seconds = refill_seconds(clip)
        print(f"{clip.name}: a refill takes {median(seconds):.2f} s, at most {max(seconds):.2f} s")


if __name__ == "__main__":
    main()
