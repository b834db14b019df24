"""`boxtrail track`: follow one object through a video."""

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Annotated

import typer

from boxtrail.assist.follow import Pause
from boxtrail.assist.plan import plan_tracking
from boxtrail.assist.runner import Request, Runner
from boxtrail.document import edits
from boxtrail.document.locate import is_project, save_copy, scratch_project
from boxtrail.document.project import Project
from boxtrail.errors import BoxtrailError
from boxtrail.files import data_folder, refuse_inputs
from boxtrail.formats import FORMATS, Format, export_track, format_for, summary
from boxtrail.geometry import Box, Size, checked_box
from boxtrail.tracking.registry import TRACKERS, Choice
from boxtrail.video import Video, open_video
from boxtrail.video.base import Progress

Option = typer.Option


def track(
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
    tracker: Annotated[str, Option(help=", ".join(TRACKERS))] = Choice.name,
    preset: Annotated[str, Option(help="The tracker's settings.")] = Choice.preset,
    device: Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")] = Choice.device,
    seed: Annotated[int, Option(help="The same seed gives the same boxes.")] = Choice.seed,
    weights: Annotated[Path | None, Option(help="A folder with the backbone's weights.")] = None,
) -> None:
    """Follow one object from a box, and write its boxes."""
    choice = Choice(tracker.lower(), preset.lower(), device.lower(), seed, weights)
    form = None if is_project(output) and not format_name else format_for(output, format_name)
    with _bar("Reading the video") as progress:
        source = open_video(video, progress)
    _check_output(output, source, force)
    if source.damage:
        _say(source.damage)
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
                    _say(
                        f"{pause.reason} at frame {pause.frame}, so tracking stopped. Go on from "
                        "a later --frame with a new --box, or add --keep-lost."
                    )
        except BaseException:
            if len(project.track.entries) > 1:
                _say(f"Stopped early. {_write(project, source, _spare_name(output), form)}")
            raise
        try:
            _say(_write(project, source, output, form))
        except BoxtrailError:
            with suppress(BoxtrailError, OSError):  # The data folder may be on another disk.
                data_folder().mkdir(parents=True, exist_ok=True)
                _write(project, source, spare := _spare_name(data_folder() / output.name), form)
                _say(f"The boxes are kept in {spare}.")
            raise


def _run(project: Project, video: Video, request: Request) -> Pause | None:
    with _bar("Downloading the weights") as progress:
        tracker = request.choice.load(progress)
    project.add_run(request.record(tracker))
    undo, first, done, pause = None, 0.0, 0, None
    with _bar("Tracking") as progress, closing(Runner(video).run(request, tracker)) as steps:
        progress(0.0)
        for done, step in enumerate(steps, 1):
            undo = project.edit("Track", edits.take_results(project.track, step.entries, []), undo)
            first, pause = first or time.perf_counter(), step.pause
            progress(done / request.frames)
        rate = (done - 1) / (time.perf_counter() - first)
    if done > 1:
        _say(f"Tracked {done} frames at {rate:.1f} fps on {tracker.device}.")
    return pause


def _write(project: Project, video: Video, path: Path, form: Format | None) -> str:
    if form:
        return export_track(project.track, path, form, video)
    save_copy(project, path, video.path)
    return summary(project.track, path, len(video))


def _check_output(output: Path, video: Video, force: bool) -> None:
    """Before the run, so that no tracking is done in vain."""
    refuse_inputs(output, video.files())
    if output.is_dir():
        raise BoxtrailError(f"{output} is a folder. Give a file name.")
    if output.exists() and not force:
        raise BoxtrailError(f"{output} exists. Add --force to replace it.")
    if not (output.parent.is_dir() and os.access(output.parent, os.W_OK)):
        raise BoxtrailError(f"{output.parent} is not a folder that you can write to.")


def _spare_name(output: Path) -> Path:
    names = (output.with_stem(f"{output.stem}.partial{number or ''}") for number in count())
    return next(name for name in names if not name.exists())


def _parse_box(text: str, size: Size) -> Box:
    try:
        numbers = [float(part) for part in re.split(r"[,;\s]+", text.strip("()[] "))]
    except ValueError:
        numbers = []
    return checked_box(numbers, size)


def _say(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def _bar(title: str) -> Iterator[Progress]:
    """A progress bar that appears with the first report and goes when the work ends."""
    from rich.console import Console
    from rich.progress import Progress as Bars

    console = Console(stderr=True)
    bars = Bars(
        console=console, transient=True, refresh_per_second=4, disable=not console.is_terminal
    )
    task = bars.add_task(title, total=1, visible=False)
    with bars:
        yield lambda share: bars.update(task, completed=share, visible=True)
