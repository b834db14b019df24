"""All tracks of a MOT clip in one run, beside straight lines between the same keyframes."""

import argparse
import resource
import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from annotator import every
from boxtrail import open_video
from boxtrail.assist.line import interpolate
from boxtrail.assist.others import with_others
from boxtrail.assist.plan import Plan, Reach, gaps, plan_filling, plan_tracking
from boxtrail.assist.review import Ranking
from boxtrail.assist.unattended import carry_out
from boxtrail.document.document import Document
from boxtrail.document.edits import keyed
from boxtrail.document.locate import scratch_project
from boxtrail.document.track import Track
from boxtrail.formats.importing import import_annotations
from boxtrail.formats.questions import Answers, Missing
from boxtrail.formats.scene import Scene
from boxtrail.geometry import iou
from boxtrail.tracking.registry import Choice


def score(filled: Document, truth: Document) -> float:
    """The mean over the tracks of their mean IoU on the frames that were not given."""
    means = []
    for number, track in filled.tracks.items():
        boxes, true = track.labels(), truth.tracks[number].labels()
        if undrawn := true.keys() - track.keyframes:
            means.append(fmean(iou(boxes[f], true[f]) if f in boxes else 0 for f in undrawn))
    return fmean(means)


def _following(track: Track, length: int) -> Plan:
    """From its first box alone, without pausing, up to its last frame."""
    first = keyed({track.keyframes[0]: track.labels()[track.keyframes[0]]}, track.id)
    reach = Reach(track.keyframes[-1] - track.keyframes[0])
    return plan_tracking(first, track.keyframes[0], 1, length, keep_lost=True, reach=reach)


def measure(folder: Path, choice: Choice, spacing: int, alone: bool) -> str:
    with open_video(folder / "video.mp4") as video:
        answers = Answers(missing=Missing.UNLABELLED)
        truth = import_annotations(folder, Scene.of(video), answers).document
        keys = [
            keyed(every(t.labels(), spacing or len(video)), number)
            for number, t in truth.tracks.items()
        ]
        sparse = Document().with_tracks(keys)
        project = scratch_project("", len(video))
        project.edit("Import", sparse)
        if spacing:
            plans = [plan_filling(track, legs) for track in keys if (legs := [*gaps(track)])]
        else:
            plans = [_following(track, len(video)) for track in keys if len(track.keyframes) > 1]
        plans = with_others(plans, sparse)
        plans = [replace(plan, others={}, crowd=None) for plan in plans] if alone else plans
        tracker, start = choice.load(), time.perf_counter()
        with patch.object(video, "_read", wraps=video._read) as reads:
            done = carry_out(project, video, dict(enumerate(plans, 1)), tracker)
        seconds = time.perf_counter() - start
    lines = sparse.with_tracks(interpolate(track, gaps(track)) for track in keys)
    listed = sum(len(stretch.frames) for stretch in Ranking().worst_first(project.document))
    return (
        f"{folder.name:16} {len(keys):3} tracks  IoU {score(project.document, truth):.3f}  "
        f"linear {score(lines, truth):.3f}  {done.frames / seconds:.0f} boxes/s  "
        f"{reads.call_count / len(video):.2f} decodes a frame  {listed / done.frames:.0%} listed"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", type=Path, help="a folder of MOT clips, each with a video.mp4")
    parser.add_argument("--every", type=int, default=30, help="0 tracks from each first box")
    parser.add_argument("--tracker", default=Choice.name)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--alone", action="store_true", help="as if each track were the only one")
    args = parser.parse_args()
    for seed in args.seeds:
        for folder in sorted(path.parent for path in args.set.glob("*/gt")):
            choice = Choice(args.tracker, seed=seed)
            print(f"seed {seed}", measure(folder, choice, args.every, args.alone), flush=True)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB")


if __name__ == "__main__":
    main()
