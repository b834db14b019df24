"""`boxtrail track`: follow one object through a video."""

import re
import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from boxtrail.assist.plan import Plan, Reach, plan_tracking
from boxtrail.assist.unattended import carry_out_recorded
from boxtrail.document import edits
from boxtrail.document.locate import scratch_project
from boxtrail.document.project import Project
from boxtrail.errors import BoxtrailError
from boxtrail.geometry import Box, Size, checked_box
from boxtrail.tracking.registry import Choice
from boxtrail.video import Video
from boxtrail_app.cli.choosing import choosing
from boxtrail_app.cli.output import Force, FormatName, Output
from boxtrail_app.cli.terminal import bar, load, opened, say

Option = typer.Option


@choosing()
def track(
    choice: Choice,
    video: Annotated[Path, typer.Argument(help="A video file or a folder of images.")],
    box: Annotated[str, Option(metavar="X,Y,W,H", help="The object, in pixels from 0.")],
    output: Annotated[Path, Option("--output", "-o", help="An .ann or .boxtrail file.")],
    frame: Annotated[int, Option(help="The frame that the box is on, from 0.")] = 0,
    backward: Annotated[bool, Option("--backward", help="Track toward frame 0.")] = False,
    frames: Annotated[int | None, Option(min=1, help="Stop after this many frames.")] = None,
    keep_lost: Annotated[
        bool, Option("--keep-lost", help="Never stop: write a box for every frame.")
    ] = False,
    format_name: FormatName = None,
    force: Force = False,
) -> None:
    """Follow one object from a box, and write its boxes."""
    out, source = Output.of(output, format_name), opened(video)
    if not 0 <= frame < len(source):
        raise BoxtrailError(f"There is no frame {frame}. Use 0 to {len(source) - 1}.")
    project = scratch_project(source.fingerprint(), len(source))
    project.edit("Draw", drawn := edits.keyed({frame: _parse_box(box, source.size)}))
    out.check(project.document, source.files(), force)
    step = -1 if backward else 1
    with source, closing(project), out.delivering(project, source):
        if len(source) > 1:
            plan = plan_tracking(drawn, frame, step, len(source), keep_lost, Reach(frames))
            _run(project, source, plan, choice)


def _run(project: Project, video: Video, plan: Plan, choice: Choice) -> None:
    tracker, times = load(choice), []
    with bar("Tracking") as show:

        def progress(share: float) -> None:
            times.append(time.perf_counter())
            show(share)

        done, pauses = carry_out_recorded(project, video, [plan], choice, progress)
    if len(times) > 2:
        rate = (done - 1) / (times[-1] - times[1])
        say(f"Tracked {done} frames at {rate:.1f} fps on {tracker.device}.")
    for _, pause in pauses:
        say(
            f"{pause.reason} at frame {pause.frame}, so tracking stopped. Go on from "
            "a later --frame with a new --box, or add --keep-lost."
        )


def _parse_box(text: str, size: Size) -> Box:
    try:
        numbers = [float(part) for part in re.split(r"[,;\s]+", text.strip("()[] "))]
    except ValueError:
        numbers = []
    return checked_box(numbers, size)
