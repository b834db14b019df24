"""`boxtrail fill`: fill the gaps between sparse boxes."""

import os
import time
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from boxtrail.assist.review import Ranking
from boxtrail.batch.sparse import REPORT_COLUMNS, Method, Sparse, report_rows
from boxtrail.document.spans import describe
from boxtrail.errors import BoxtrailError
from boxtrail.files import MANIFEST
from boxtrail.formats import format_for, mot
from boxtrail.formats.disk import inside
from boxtrail.table import write_table
from boxtrail.tracking.registry import Choice
from boxtrail_app.cli.choosing import choosing
from boxtrail_app.cli.fill_set import SetOptions, fill_set
from boxtrail_app.cli.output import Force, FormatName, FromName, Output
from boxtrail_app.cli.terminal import bar, check_output, load, opened, say

SETS = "Whole data sets"


@choosing()
def fill(
    choice: Choice,
    video: Annotated[Path, Argument(help="A video or a folder of images, or a folder of those.")],
    keys: Annotated[Path, Argument(help="A project or annotations, or a folder of files.")],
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
    from_name: FromName = None,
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
    if _is_data_set(video, keys) and not from_name:
        form = format_for(output, format_name or "alov")
        if not form.suffix:
            raise BoxtrailError(f"A data set gets a file a clip, and {form.title} needs a folder.")
        fill_set(video, keys, output, SetOptions(method, form, report, force, jobs, scheduler))
    elif jobs or scheduler:
        raise BoxtrailError(f"--jobs and --scheduler are for a data set, but {keys} is no folder.")
    else:
        out = Output.of(output, format_name)
        _fill_one(Sparse.read(opened(video), keys, from_name), out, method, report, force)


def _is_data_set(video: Path, keys: Path) -> bool:
    """Some formats keep one video's boxes in a folder."""
    exported = video.is_file() and (keys / MANIFEST).exists()
    return keys.is_dir() and not (exported or inside(keys, mot.FORMAT.mains[0]))


def _fill_one(
    sparse: Sparse, out: Output, method: Method, report: Path | None, force: bool
) -> None:
    source, project = sparse.video, sparse.project
    out.check(project.document, inputs := [*source.files(), *sparse.imported.files], force)
    if report:
        check_output(report, inputs, force)
    for remark in sparse.imported.remarks:
        say(remark)
    sparse.legs(method)  # Bad keyframes are refused before the slow start of torch.
    if method.choice:
        load(method.choice)
    start, tracks = time.perf_counter(), project.document.tracks

    def whose(track: int) -> str:
        return f" of {tracks[track].name}" * (len(tracks) > 1)

    with source, closing(project), out.delivering(project, source, sparse.imported):
        with bar("Filling") as progress:
            frames, pauses = sparse.fill(method, progress)
        say(f"Frames filled: {frames}, in {time.perf_counter() - start:.1f} s.")
        for track, pause in pauses:
            say(f"{pause.reason} at frame {pause.frame}, so tracking{whose(track)} stopped there.")
    if report:
        write_table(report, report_rows(source.path.stem, project.document), REPORT_COLUMNS)
    if stretches := Ranking().worst_first(project.document):
        worst = describe(stretches[0].frames) + whose(stretches[0].track)
        say(f"Doubtful stretches: {len(stretches)}. Check {worst} first (counted from 0).")
