"""What a user waits for in the real window, beside the command line. It needs a screen."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from clips import stretch

PROBE = Path(__file__).with_name("window_probe.py")


def command_line_rate(video: Path, box: str, tracker: str) -> float:
    options = ["--box", box, "-o", str(video.with_suffix(".ann")), "--force", "--tracker", tracker]
    command = [sys.executable, "-m", "boxtrail_app", "track", str(video), *options]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return float(re.findall(r"([\d.]+) fps", said)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="a labelled clip's folder")
    parser.add_argument("--height", type=int, help="scale the clip to this many rows")
    parser.add_argument("--frames", type=int, help="play it to and fro for this many frames")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--tracker", default="branchout")
    parser.add_argument("--inspector", action="store_true", help="with its dock open")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        video = Path(folder) / "clip.mp4"
        box = ",".join(map(str, stretch(args.clip, video, args.height, args.frames)))
        runs = []
        for _ in range(args.repeats):
            os.environ["BOXTRAIL_HOME"] = tempfile.mkdtemp(dir=folder)  # No remembered docks.
            Path(f"{video}.boxtrail").unlink(missing_ok=True)
            probe = [sys.executable, str(PROBE), str(time.time()), str(video), box, args.tracker]
            probe += ["inspector"] * args.inspector
            run = json.loads(subprocess.check_output(probe))
            run["command line, fps"] = command_line_rate(video, box, args.tracker)
            run["window / command line"] = run["window, fps"] / run["command line, fps"]
            runs.append(run)
    for name in runs[0]:
        print(f"{name:36}", *(f"{run[name]:9.2f}" for run in runs))


if __name__ == "__main__":
    main()
