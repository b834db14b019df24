"""`boxtrail eval`: score a tracker, or result files, on labelled clips."""

import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from boxtrail.clips import Clip, find_clips
from boxtrail.errors import BoxtrailError
from boxtrail.evaluation.overlap import Outcome, compare
from boxtrail.evaluation.protocols import Protocol, protocol_named
from boxtrail.evaluation.report import Outcomes, groups, write_report
from boxtrail.evaluation.results import ResultFolder, read_results, write_results
from boxtrail.evaluation.running import run_clip
from boxtrail.files import refuse_inputs
from boxtrail.tracking.registry import Choice
from boxtrail_app.cli.choosing import choosing
from boxtrail_app.cli.terminal import bar, check_videos, load, say


@choosing()
def evaluate(
    choice: Choice,
    clips: Annotated[list[Path], Argument(help="Data sets' folders, or Boxtrail projects.")],
    protocol: Annotated[
        str | None, Option(help="otb, vot or alov. By default, the data set's own.")
    ] = None,
    results: Annotated[
        list[Path] | None,
        Option(help="Score this folder of result files and run no tracker. Repeat it to compare."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A folder for the boxes, scores and plots.")
    ] = None,
    iou: Annotated[float | None, Option(help="ALOV's least IoU for a hit; 0.5 by default.")] = None,
    force: Annotated[bool, Option("--force", help="Write into a folder that has files.")] = False,
) -> None:
    """Score a tracker, or its result files, against labelled clips."""
    if results and choice != Choice():
        raise BoxtrailError("With --results no tracker runs. Leave out the tracker's options.")
    found = find_clips(clips, apart_from=[*(results or []), *filter(None, [output])])
    if not protocol and len(own := sorted({clip.protocol for clip in found})) > 1:
        raise BoxtrailError(f"These clips are for {' and '.join(own)}. Choose one with --protocol.")
    rules = protocol_named(protocol or found[0].protocol, iou)
    if short := next((clip for clip in found if len(clip.truth) < 2), None):
        raise BoxtrailError(f"{short.labels} has only one true box, so there is nothing to score.")
    if output:
        _make_folder(output, force)
    if results:
        names = [Path(os.path.abspath(place)).name for place in results]
        names = names if len(set(names)) == len(names) else list(map(str, results))
        outcomes = {
            name: list(_read(ResultFolder(place), found, rules))
            for name, place in zip(names, results, strict=True)
        }
    else:
        outcomes = {choice.title: list(_run(choice, found, rules, output))}
    if output:
        write_report(output, rules, outcomes)
    _print(rules, outcomes)
    if output:
        say(f"Wrote the scores and plots to {output}.")


def _make_folder(folder: Path, force: bool) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        used = any(folder.iterdir())
    except OSError as error:
        raise BoxtrailError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    if used and not force:
        raise BoxtrailError(f"{folder} has files in it. Choose another folder, or add --force.")


def _read(folder: ResultFolder, clips: Sequence[Clip], rules: Protocol) -> Iterator[Outcome]:
    for clip in clips:
        bounds = None
        if rules.restarts and clip.video:
            with clip.open() as video:
                bounds = clip.bounds(video)
        for file in folder.files(clip, alone=len(clips) == 1):
            yield compare(clip, read_results(file, clip, rules.restarts), bounds)


def _run(
    choice: Choice, clips: Sequence[Clip], rules: Protocol, output: Path | None
) -> Iterator[Outcome]:
    check_videos(clips)
    tracker = load(choice)
    if output:
        _make_folder(output / "results", force=True)
    done, total = 0, sum(clip.length for clip in clips)
    with bar("Tracking") as progress:
        for clip in clips:
            with clip.open() as video:
                regions = []
                for region in run_clip(tracker, clip, video, rules.restarts):
                    regions.append(region)
                    progress((done := done + 1) / total)
                if output:
                    refuse_inputs(file := output / "results" / f"{clip.name}.txt", clip.files)
                    write_results(file, clip, regions)
                yield compare(clip, regions, clip.bounds(video) if rules.restarts else None)


def _print(rules: Protocol, outcomes: Outcomes) -> None:
    """A row for each group, and each tracker's figures side by side."""
    figures = list(rules.figures(next(iter(outcomes.values()))))
    widths = [max(len(name) + 2, 11 * len(figures)) for name in outcomes]
    rows = [("", list(outcomes)), ("", ["".join(f"{name:>11}" for name in figures)] * len(widths))]
    kind = "clip"
    for group in groups(outcomes):
        rows += [("", [""] * len(widths))] * (group.kind != kind)
        kind, cells = group.kind, []
        for runs in group.outcomes.values():
            values = rules.figures(runs).values()
            cells.append(
                "".join(f"{v:11.3f}" if math.isfinite(v) else f"{'-':>11}" for v in values)
            )
        rows.append((group.name + f" ({group.clips})" * (kind != "clip"), cells))
    first = max(len(name) for name, _ in rows)
    for name, cells in rows:
        print((name.ljust(first) + "".join(map(str.rjust, cells, widths))).rstrip())
