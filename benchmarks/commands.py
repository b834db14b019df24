"""How long each command takes from the shell, start-up included."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from clips import stretch

COMMANDS = (
    "--help",
    "track clip.mp4 --box {box} --frames 1 -o first.ann",
    "track clip.mp4 --box {box} --keep-lost -o tracked.ann",
    "fill clip.mp4 keys.ann -o filled.boxtrail",
    "convert filled.boxtrail --format cvat -o filled.xml",
    "convert filled.xml --video clip.mp4 -o again.boxtrail",
    "convert filled.boxtrail --format yolo --images --complete -o dataset",
    "render clip.mp4 filled.boxtrail -o boxes.mp4",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path, help="a labelled clip's folder")
    parser.add_argument("--height", type=int, help="scale the clip to this many rows")
    parser.add_argument("--frames", type=int, default=301)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        box = stretch(args.clip, Path(folder) / "clip.mp4", args.height, args.frames)
        for command in COMMANDS:
            if command.startswith("fill"):
                rows = Path(folder, "tracked.ann").read_text().splitlines(keepends=True)
                Path(folder, "keys.ann").write_text("".join(rows[::30]))
            words = command.format(box=",".join(map(str, box))).split()
            start, program = time.perf_counter(), [sys.executable, "-m", "boxtrail_app"]
            subprocess.run([*program, *words], cwd=folder, capture_output=True, check=True)
            print(f"{time.perf_counter() - start:6.2f} s  {command}", flush=True)


if __name__ == "__main__":
    main()
