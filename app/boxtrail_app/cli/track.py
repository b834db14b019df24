"""`boxtrail track`: follow one object through a video."""

import re
import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from boxtrail.assist.plan import Plan, Reach, plan_tracking
from boxtrail.assist.replay import record
from boxtrail.assist.unattended import carry_out
from boxtrail.document import edits
from boxtrail.document.locate import scratch_project
from boxtrail.document.project import Project
from boxtrail.errors import BoxtrailError
from boxtrail.geometry import Box, Size, checked_box
from boxtrail.tracking.registry import Choice
from boxtrail.video import Video, open_video
from boxtrail_app.cli.choosing import choosing
from boxtrail_app.cli.output import Force, FormatName, delivering, output_format
from boxtrail_app.cli.terminal import bar, check_output, load, say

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
    form = output_format(output, format_name)
    with bar("Reading the video") as progress:
        source = open_video(video, progress)
    check_output(output, source.files(), force)
    if source.damage:
        say(source.damage)
    if not 0 <= frame < len(source):
        raise BoxtrailError(f"There is no frame {frame}. Use 0 to {len(source) - 1}.")
    project = scratch_project(source.fingerprint(), len(source))
    drawn = _parse_box(box, source.size)
    project.edit("Draw", edits.draw(project.track, frame, drawn, len(source)))
    step = -1 if backward else 1
    with source, closing(project), delivering(project, source, output, form):
        if len(source) > 1:
            plan = plan_tracking(project.track, frame, step, len(source), keep_lost, Reach(frames))
            _run(project, source, plan, choice)


def _run(project: Project, video: Video, plan: Plan, choice: Choice) -> None:
    tracker, times = load(choice), []
    project.add_run(run := record(project.new_run_id(), plan, choice, tracker))
    with bar("Tracking") as show:

        def progress(share: float) -> None:
            times.append(time.perf_counter())
            show(share)

        done, pauses = carry_out(project, video, plan, tracker, run.id, progress)
    if done > 1:
        rate = (done - 1) / (times[-1] - times[1])
        say(f"Tracked {done} frames at {rate:.1f} fps on {tracker.device}.")
    for pause in pauses:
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
