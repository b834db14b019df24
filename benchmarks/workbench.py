"""Long videos, large pictures and a million boxes, in the real window. It needs a screen."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from itertools import cycle, islice, pairwise
from pathlib import Path

import av
import numpy as np

from boxtrail import open_video
from boxtrail.document.document import Document
from boxtrail.document.entries import Entries
from boxtrail.document.entry import Entry, Source
from boxtrail.document.locate import open_project, project_path
from boxtrail.document.records import DRAWN, records_of
from boxtrail.document.run import Course, Run
from boxtrail.document.track import Track
from boxtrail.geometry import Box
from clips import stretch

PROBE = Path(__file__).with_name("workbench_probe.py")
TRACKS, FRAMES, LONG = 200, 5000, 100_000


def loop(source: Path, path: Path, frames: int) -> None:
    """The same packets again and again, which takes no encoding."""
    with av.open(source) as old, av.open(path, "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        packets = [(bytes(p), p.pts, p.dts, p) for p in old.demux(video=0) if p.size]
        lap = sum(model.duration or 0 for *_, model in packets)
        for count, (data, pts, dts, model) in enumerate(islice(cycle(packets), frames)):
            packet, shift = av.Packet(data), count // len(packets) * lap
            packet.pts, packet.dts = (pts or 0) + shift, (dts or 0) + shift
            packet.time_base, packet.is_keyframe = model.time_base, model.is_keyframe
            packet.stream = stream
            new.mux(packet)


def crowd(path: Path) -> None:
    """A project as a fill leaves it: all objects on every frame, with scores, doubts and runs."""
    dice, box = np.random.default_rng(0), Box(0, 0, 1, 1)
    scores = tuple(dice.random(10).tolist())
    model = Entry(box, Source.TRACKED, False, 1, 0.9, scores, (False,) * 10, {"diversity": 0.1 / 3})
    tracks, runs = [], []
    for number in range(1, TRACKS + 1):
        records = np.repeat(records_of({0: model}), FRAMES)
        centres = dice.random(2) * (1500, 700) + 150 + dice.normal(0, 1, (FRAMES, 2)).cumsum(0)
        records["frame"], records["run"] = range(FRAMES), number
        records["box"] = np.c_[centres.clip(0, (1800, 950)), np.full((FRAMES, 2), (40, 90))]
        records["doubt"] = np.repeat(dice.random(FRAMES // 10) ** 40, 10)
        records["source"][::30] = DRAWN
        tracks.append(track := Track(number, "person", Entries.of(records)))
        ends = [(frame, track.entries[frame].box) for frame in track.keyframes]
        legs = tuple(
            Course(a, near, range(a + 1, b), far) for (a, near), (b, far) in pairwise(ends)
        )
        others = json.dumps([(frame, [[100.0] * 4] * 3) for frame, _ in ends])
        runs.append(Run(number, "branchout", "{}", 0, "", tuple(ends[:16]), legs, number, others))
    with open_video(path) as video:
        fingerprint = video.fingerprint()
    with closing(open_project(project_path(path, fingerprint, FRAMES), fingerprint)) as project:
        project.edit("Fill", Document().with_tracks(tracks))
        project.add_runs(runs)


def command_line(*arguments: object) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-m", "boxtrail_app", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="a labelled clip's folder")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder for the videos, to use them again")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BOXTRAIL_HOME"], folder = scratch, args.keep or Path(scratch)
        if not (folder / "crowd.mp4.boxtrail").exists():
            for height, frames in ((720, 250), (1080, 250), (2160, 60)):
                stretch(args.clip, folder / f"{height}.mp4", height, frames)
            loop(folder / "720.mp4", folder / "long.mp4", LONG)
            loop(folder / "1080.mp4", folder / "crowd.mp4", FRAMES)
            crowd(folder / "crowd.mp4")
        for name, task in (("long", "open"), ("2160", "open"), ("1080", "step"), ("crowd", "edit")):
            probe = [sys.executable, str(PROBE), str(folder / f"{name}.mp4"), task]
            runs = [json.loads(subprocess.check_output(probe)) for _ in range(args.repeats)]
            for figure in runs[0]:
                print(f"{name:6}{figure:44}", *(f"{run[figure]:9.2f}" for run in runs), flush=True)
        project, mot = folder / "crowd.mp4.boxtrail", Path(scratch) / "mot"
        there = command_line("convert", project, "-o", mot, "--format", "mot")
        back = command_line(
            "convert", mot, "-o", f"{mot}.boxtrail", "--video", project.with_suffix("")
        )
        print(f"boxtrail convert, to MOT {there:.1f} s, and back {back:.1f} s")


if __name__ == "__main__":
    main()
