"""Writing a run's boxes, also when the run or the writing fails."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Option

from boxtrail.document.locate import is_project, save_copy
from boxtrail.document.project import Project
from boxtrail.errors import BoxtrailError
from boxtrail.files import data_folder
from boxtrail.formats import FORMATS, Format, Original, export_track, format_for, summary
from boxtrail.video import Video
from boxtrail_app.cli.terminal import say

FormatName = Annotated[
    str | None, Option("--format", help=f"For other suffixes: {', '.join(FORMATS)}.")
]
Force = Annotated[bool, Option("--force", help="Replace an existing output.")]


def output_format(output: Path, name: str | None) -> Format | None:
    """None for a project."""
    return None if is_project(output) and not name else format_for(output, name)


@contextmanager
def delivering(
    project: Project,
    video: Video,
    output: Path,
    form: Format | None,
    originals: Mapping[int, Original] | None = None,
) -> Iterator[None]:
    """Around the work that changes the project."""

    def write(path: Path) -> str:
        if form:
            return export_track(project.track, path, form, video, originals)
        save_copy(project, path, video.path)
        return summary(project.track, path, len(video))

    edits_before = len(project.undo_steps)
    try:
        yield
    except BaseException:
        if len(project.undo_steps) > edits_before:
            say(f"Stopped early. {write(_spare_name(output))}")
        raise
    try:
        say(write(output))
    except BoxtrailError:
        with suppress(BoxtrailError, OSError):  # The data folder may be on another disk.
            data_folder().mkdir(parents=True, exist_ok=True)
            write(spare := _spare_name(data_folder() / output.name))
            say(f"The boxes are kept in {spare}.")
        raise


def _spare_name(output: Path) -> Path:
    names = (output.with_stem(f"{output.stem}.partial{number or ''}") for number in count())
    return next(name for name in names if not name.exists())
