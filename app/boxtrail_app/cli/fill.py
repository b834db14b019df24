"""`boxtrail fill`: fill the gaps between sparse boxes."""

import os
import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from boxtrail.assist.review import Doubts
from boxtrail.batch.sparse import REPORT_COLUMNS, Method, Sparse, report_rows
from boxtrail.document.spans import describe
from boxtrail.errors import BoxtrailError
from boxtrail.files import write_table
from boxtrail.formats import Format, format_for
from boxtrail.tracking.registry import Choice
from boxtrail.video import open_video
from boxtrail_app.cli.choosing import choosing
from boxtrail_app.cli.fill_set import SetOptions, fill_set
from boxtrail_app.cli.output import Force, FormatName, delivering, output_format
from boxtrail_app.cli.terminal import bar, check_output, load, say

SETS = "Whole data sets"


@choosing()
def fill(
    choice: Choice,
    video: Annotated[Path, Argument(help="A video or a folder of images, or a folder of those.")],
    keys: Annotated[Path, Argument(help="An ALOV, OTB or .boxtrail file, or a folder of files.")],
    output: Annotated[
        Path, Option("--output", "-o", help="An .ann or .boxtrail file; for a data set, a folder.")
    ],
    extend: Annotated[
        bool, Option("--extend", help="Also track before the first keyframe and after the last.")
    ] = False,
    linear: Annotated[
        bool, Option("--linear", help="Draw straight lines; run no tracker.")
    ] = False,
    report: Annotated[
        Path | None, Option(metavar="CSV", help="Write each filled frame's source and doubt.")
    ] = None,
    format_name: FormatName = None,
    force: Force = False,
    jobs: Annotated[
        int | None,
        Option(min=1, help="Clips at a time; by default one a core.", rich_help_panel=SETS),
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on a Dask cluster.", rich_help_panel=SETS)
    ] = None,
) -> None:
    """Fill the gaps between keyframes, in one video or in a whole data set."""
    if linear and (extend or choice != Choice()):
        raise BoxtrailError("With --linear no tracker runs. Leave out its options and --extend.")
    if report and os.path.realpath(report) == os.path.realpath(output):
        raise BoxtrailError("The report and the output have one name. Give each its own.")
    method = Method(None if linear else choice.checked(), extend)
    if keys.is_dir():
        form = format_for(output, format_name or "alov")
        fill_set(video, keys, output, SetOptions(method, form, report, force, jobs, scheduler))
    elif jobs or scheduler:
        raise BoxtrailError(f"--jobs and --scheduler are for a data set, but {keys} is no folder.")
    else:
        _fill_one(video, keys, output, output_format(output, format_name), method, report, force)


def _fill_one(
    video: Path,
    keys: Path,
    output: Path,
    form: Format | None,
    method: Method,
    report: Path | None,
    force: bool,
) -> None:
    with bar("Reading the video") as progress:
        source = open_video(video, progress)
    for path in filter(None, (output, report)):
        check_output(path, [*source.files(), keys], force)
    if source.damage:
        say(source.damage)
    sparse = Sparse.read(source, keys)
    sparse.legs(method)  # Bad keyframes are refused before the slow start of torch.
    if method.choice:
        load(method.choice)
    project, start = sparse.project, time.perf_counter()
    with source, closing(project), delivering(project, source, output, form, sparse.originals):
        with bar("Filling") as progress:
            frames, pauses = sparse.fill(method, progress)
        say(f"Frames filled: {frames}, in {time.perf_counter() - start:.1f} s.")
        for pause in pauses:
            say(f"{pause.reason} at frame {pause.frame}, so tracking stopped there.")
    if report:
        write_table(report, report_rows(source.path.stem, project.track), REPORT_COLUMNS)
    if stretches := Doubts(project.track, len(source)).stretches():
        worst = describe(stretches[0].frames)
        say(f"Doubtful stretches: {len(stretches)}. Check {worst} first (counted from 0).")
