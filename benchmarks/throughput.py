"""A whole run from a file, beside its decoder alone and its tracker alone; and many objects."""

import argparse
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import median

from boxtrail import Box, Video, open_video
from boxtrail.assist.plan import plan_tracking
from boxtrail.assist.unattended import carry_out
from boxtrail.document.document import Document
from boxtrail.document.edits import keyed
from boxtrail.document.locate import scratch_project
from boxtrail.tracking.registry import Choice
from clips import stretch

OBJECTS, REPEATS = 8, 3


def rate_of(items: Iterable[object]) -> float:
    """Without the first."""
    times = [time.perf_counter() for _ in items]
    return (len(times) - 1) / (times[-1] - times[0])


def tracker_alone(choice: Choice, video: Video, box: Box) -> float:
    tracker, (first, *pictures) = choice.load(), video
    tracker.init(first, box)
    return rate_of(map(tracker.update, pictures))


def whole_run(choice: Choice, video: Video, box: Box, objects: int) -> float:
    """Frames a second from the first results on, stored as they come. All follow one object."""
    tracks = [keyed({0: box}, number) for number in range(1, objects + 1)]
    plans = {track.id: plan_tracking(track, 0, 1, len(video)) for track in tracks}
    project, marks = scratch_project("", len(video)), []
    project.edit("Draw", Document().with_tracks(tracks))
    carry_out(project, video, plans, choice.load(), lambda s: marks.append((time.time(), s)))
    assert marks[-1][1] == 1, "The run paused. Use an easier clip."
    (start, done), (end, _) = next(m for m in marks if m[1] * (len(video) - 1) >= 1), marks[-1]
    return (1 - done) * (len(video) - 1) / (end - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="a labelled clip's folder")
    parser.add_argument("--heights", type=int, nargs="+", default=[480, 1080, 2160])
    parser.add_argument("--frames", type=int, default=200)
    parser.add_argument("--device", default=Choice.device)
    args = parser.parse_args()
    choice = Choice(device=args.device)
    for height in args.heights:
        with tempfile.TemporaryDirectory() as folder:
            box = stretch(args.clip, path := Path(folder) / "clip.mp4", height, args.frames)
            rows = []
            for _ in range(REPEATS):
                with open_video(path) as video:
                    alone = rate_of(video), tracker_alone(choice, video, box)
                    rows.append((*alone, *(whole_run(choice, video, box, n) for n in (1, OBJECTS))))
        decoder, tracker, one, many = map(median, zip(*rows, strict=True))
        print(
            f"{height} rows: decoder {decoder:.0f} fps, tracker {tracker:.0f}, together {one:.0f} "
            f"({one / min(decoder, tracker):.0%}); {OBJECTS} objects cost {one / many:.1f} of one",
            flush=True,
        )


if __name__ == "__main__":
    main()
