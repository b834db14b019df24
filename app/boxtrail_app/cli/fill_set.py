"""`boxtrail fill` on a whole data set."""

import os
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from boxtrail.batch import review_list
from boxtrail.batch.job import Job, Outcome
from boxtrail.batch.ledger import Ledger
from boxtrail.batch.sparse import REPORT_COLUMNS, Method
from boxtrail.batch.workers import Outcomes, locally, on_cluster
from boxtrail.clips.pairing import pair_clips
from boxtrail.errors import BoxtrailError
from boxtrail.formats.format import Format
from boxtrail.table import write_table
from boxtrail_app.cli.terminal import bar, check_output, load, say

MAX_WORKERS, GPU_WORKERS = 16, 4
"""By default. Each worker has its own torch, and on a GPU its own context."""


class SetOptions(NamedTuple):
    method: Method
    form: Format
    report: Path | None
    force: bool
    workers: int | None
    scheduler: str | None


def fill_set(videos: Path, annotations: Path, out: Path, options: SetOptions) -> None:
    videos, annotations, out = (Path(os.path.abspath(path)) for path in (videos, annotations, out))
    if out.resolve() == annotations.resolve():
        raise BoxtrailError(f"{out} holds the inputs, which are never replaced. Choose another.")
    pairs, failures, unlabelled = pair_clips(videos, annotations, out)
    ledger, listing = Ledger(out), out / review_list.NAME
    report = options.report and Path(os.path.abspath(options.report))
    if report == listing:
        raise BoxtrailError(f"{listing} is for the review list. Give the report another name.")
    ledger.make_folders()
    inputs = [path for pair in pairs.values() for path in pair]
    for path in filter(None, (listing, report)):
        check_output(path, inputs, options.force or ledger.is_replaceable(path))
    shared = options.method, options.form.name, ledger, options.force, bool(report)
    jobs = [Job(name, video, keys, *shared) for name, (video, keys) in pairs.items()]
    outcomes = _collect(jobs, _start(jobs, options))
    good = [(job, outcomes[job.name]) for job in jobs if not outcomes[job.name].error]
    with ledger.writing(listing):
        review_list.write_list(listing, {job.project: outcome.stretches for job, outcome in good})
    if report:
        with ledger.writing(report):
            write_table(
                report, [row for _, outcome in good for row in outcome.report], REPORT_COLUMNS
            )
    failures |= {name: outcome.error for name, outcome in outcomes.items() if outcome.error}
    _sum_up(good, unlabelled, listing)
    for name, error in sorted(failures.items()):
        say(f"Failed: {name}: {error}")
    if failures:
        raise BoxtrailError(
            f"{len(failures)} of {len(failures) + len(good)} clips failed. "
            "Mend them and run this again; the others will not be redone."
        )


def _start(jobs: list[Job], options: SetOptions) -> Outcomes:
    # The largest first, so that no long clip is left to run alone at the end.
    jobs = sorted(jobs, key=lambda job: -job.keys.stat().st_size)
    if options.scheduler:
        return on_cluster(jobs, options.scheduler)
    choice = options.method.choice
    on_cpu = not choice or load(choice).device.startswith("CPU")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return locally(jobs, options.workers or min(cores or 1, MAX_WORKERS if on_cpu else GPU_WORKERS))


def _collect(jobs: list[Job], running: Outcomes) -> dict[str, Outcome]:
    outcomes = {}
    try:
        with bar("Filling") as progress, closing(running):
            progress(0.0)
            for job, outcome in running:
                outcomes[job.name] = outcome
                state = "done before" if outcome.resumed else f"{outcome.frames} frames"
                words = ["failed." if outcome.error else f"{state}.", *outcome.notes]
                say(f"[{len(outcomes)}/{len(jobs)}] {job.name}: {' '.join(words)}")
                progress(len(outcomes) / len(jobs))
    except KeyboardInterrupt:
        say("Stopped. The same command goes on from here.")
        raise
    return outcomes


def _sum_up(good: list[tuple[Job, Outcome]], unlabelled: int, listing: Path) -> None:
    resumed = sum(outcome.resumed for _, outcome in good)
    stretches = sum(len(outcome.stretches) for _, outcome in good)
    say(
        f"Clips filled: {len(good) - resumed}."
        + (f" Done before: {resumed}." if resumed else "")
        + (f" Videos with no annotation file: {unlabelled}." if unlabelled else "")
    )
    if stretches:
        say(f'Doubtful stretches: {stretches}. Review them with: boxtrail "{listing}"')
