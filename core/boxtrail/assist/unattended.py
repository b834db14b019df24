"""Runs with nobody watching, for the command line and the API."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

from boxtrail.assist.follow import Pause
from boxtrail.assist.others import with_others
from boxtrail.assist.plan import Leg, Plan, ends, gaps, plan_filling
from boxtrail.assist.replay import record
from boxtrail.assist.runner import Runner
from boxtrail.assist.together import run_together, with_results
from boxtrail.batching import in_batches
from boxtrail.document import edits
from boxtrail.document.document import Document
from boxtrail.document.entry import Entry
from boxtrail.document.locate import scratch_project
from boxtrail.document.project import Project
from boxtrail.errors import BoxtrailError
from boxtrail.geometry import checked_box
from boxtrail.tracking.interface import Tracker
from boxtrail.tracking.registry import Choice, create_tracker
from boxtrail.video import Video
from boxtrail.video.base import Progress, no_progress

STORE_SECONDS = 0.25
"""Nobody sees the boxes, so they are stored less often than the window stores them."""


class Done(NamedTuple):
    frames: int
    pauses: list[tuple[int, Pause]]  # each with its track


def carry_out(
    project: Project,
    video: Video,
    plans: Mapping[int, Plan],
    tracker: Tracker,
    progress: Progress = no_progress,
) -> Done:
    """Put the results of these plans, by their runs' ids, into the project as they come."""
    undo, frames, pauses = None, 0, []
    total = sum(plan.frames for plan in plans.values())
    progress(0.0)
    with closing(run_together(Runner(video), plans, tracker)) as reports:
        for batch in in_batches(reports, STORE_SECONDS):
            if (document := with_results(project.document, batch)) is not project.document:
                undo = project.edit("Track", document, undo)
            pauses += [(left.track, step.pause) for _, step, left in batch if step.pause]
            frames += sum(step.picture is not None for _, step, _ in batch)
            progress(frames / total)
    return Done(frames, pauses)


def carry_out_recorded(
    project: Project, video: Video, plans: Sequence[Plan], choice: Choice, progress: Progress
) -> Done:
    """The same, with a record of each run in the project."""
    tracker, ids = choice.load(), project.new_run_ids(len(plans))
    runs = dict(zip(ids, with_others(plans, project.document), strict=True))
    project.add_runs(record(runs, choice, tracker))
    return carry_out(project, video, runs, tracker, progress)


def legs_to_fill(
    document: Document, length: int, extend: bool, origin: str
) -> dict[int, list[Leg]]:
    """By track. `origin` says in a message where the keyframes came from."""
    tracks = [track for track in document.tracks.values() if track.keyframes]
    if not tracks:
        raise BoxtrailError(f"There is no box in {origin}. A gap needs one at each end.")
    if not extend and sum(len(track.labels()) for track in tracks[:2]) == 1:
        raise BoxtrailError(
            f"There is only one keyframe in {origin}, so there is no gap to fill. "
            "Add another, or ask to extend from this one."
        )
    return {
        track.id: legs
        for track in tracks
        if not track.locked and (legs := [*gaps(track), *(ends(track, length) if extend else ())])
    }


def fill_gaps(
    video: Video,
    keyframes: Mapping[int, Iterable[float]],
    tracker: Tracker | None = None,
    *,
    extend: bool = False,
    progress: Progress = no_progress,
) -> dict[int, Entry]:
    """The keyframes and the boxes between them, by frame. The tracker starts afresh."""
    boxes = {operator.index(f): checked_box(box, video.size) for f, box in keyframes.items()}
    if strays := [frame for frame in boxes if not 0 <= frame < len(video)]:
        raise BoxtrailError(f"There is no frame {strays[0]}. Use 0 to {len(video) - 1}.")
    with closing(scratch_project("", len(video))) as project:
        project.edit("Import", track := edits.keyed(boxes))
        if legs := legs_to_fill(project.document, len(video), extend, "the boxes given"):
            plans = {1: plan_filling(track, legs[track.id])}
            carry_out(project, video, plans, tracker or create_tracker(), progress)
    track = project.document.tracks[track.id]
    return {frame: track.entries[frame] for frame in track.labels()}
