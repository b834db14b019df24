"""`boxtrail track`: follow one object through a video."""

import re
import time
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from boxtrail.assist.follow import Pause
from boxtrail.assist.plan import plan_tracking
from boxtrail.assist.replay import record
from boxtrail.assist.runner import Request, Runner
from boxtrail.document import edits
from boxtrail.document.locate import is_project, save_copy, scratch_project
from boxtrail.document.project import Project
from boxtrail.errors import BoxtrailError
from boxtrail.files import data_folder
from boxtrail.formats import FORMATS, Format, export_track, format_for, summary
from boxtrail.geometry import Box, Size, checked_box
from boxtrail.tracking.registry import Choice
from boxtrail.video import Video, open_video
from boxtrail_app.cli.choosing import choosing
from boxtrail_app.cli.terminal import bar, check_output, say

Option = typer.Option


@choosing()
def track(
    choice: Choice,
    video: Annotated[Path, typer.Argument(help="A video file or a folder of images.")],
    box: Annotated[str, Option(metavar="X,Y,W,H", help="The object, in pixels from 0.")],
    output: Annotated[Path, Option("--output", "-o", help="An .ann or .boxtrail file.")],
    frame: Annotated[int, Option(help="The frame that the box is on, from 0.")] = 0,
    backward: Annotated[bool, Option("--backward", help="Track toward frame 0.")] = False,
    keep_lost: Annotated[
        bool, Option("--keep-lost", help="Never stop: write a box for every frame.")
    ] = False,
    format_name: Annotated[
        str | None, Option("--format", help=f"For other suffixes: {', '.join(FORMATS)}.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Replace an existing output.")] = False,
) -> None:
    """Follow one object from a box, and write its boxes."""
    form = None if is_project(output) and not format_name else format_for(output, format_name)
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
    with source, closing(project):
        try:
            if len(source) > 1:
                plan = plan_tracking(project.track, frame, step, len(source), keep_lost)
                if pause := _run(project, source, Request(project.new_run_id(), plan, choice)):
                    say(
                        f"{pause.reason} at frame {pause.frame}, so tracking stopped. Go on from "
                        "a later --frame with a new --box, or add --keep-lost."
                    )
        except BaseException:
            if len(project.track.entries) > 1:
                say(f"Stopped early. {_write(project, source, _spare_name(output), form)}")
            raise
        try:
            say(_write(project, source, output, form))
        except BoxtrailError:
            with suppress(BoxtrailError, OSError):  # The data folder may be on another disk.
                data_folder().mkdir(parents=True, exist_ok=True)
                _write(project, source, spare := _spare_name(data_folder() / output.name), form)
                say(f"The boxes are kept in {spare}.")
            raise


def _run(project: Project, video: Video, request: Request) -> Pause | None:
    with bar("Downloading the weights") as progress:
        tracker = request.choice.load(progress)
    project.add_run(record(request.id, request.plan, request.choice, tracker))
    undo, first, done, pause = None, 0.0, 0, None
    with bar("Tracking") as progress, closing(Runner(video).run(request, tracker)) as steps:
        progress(0.0)
        for done, step in enumerate(steps, 1):
            undo = project.edit("Track", edits.take_results(project.track, step.entries, []), undo)
            first, pause = first or time.perf_counter(), step.pause
            progress(done / request.frames)
        rate = (done - 1) / (time.perf_counter() - first)
    if done > 1:
        say(f"Tracked {done} frames at {rate:.1f} fps on {tracker.device}.")
    return pause


def _write(project: Project, video: Video, path: Path, form: Format | None) -> str:
    if form:
        return export_track(project.track, path, form, video)
    save_copy(project, path, video.path)
    return summary(project.track, path, len(video))


def _spare_name(output: Path) -> Path:
    names = (output.with_stem(f"{output.stem}.partial{number or ''}") for number in count())
    return next(name for name in names if not name.exists())


def _parse_box(text: str, size: Size) -> Box:
    try:
        numbers = [float(part) for part in re.split(r"[,;\s]+", text.strip("()[] "))]
    except ValueError:
        numbers = []
    return checked_box(numbers, size)
