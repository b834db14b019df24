"""Runs with nobody watching, for the command line and the API."""

import operator
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import NamedTuple

from boxtrail.assist.follow import Pause
from boxtrail.assist.plan import Leg, Plan, ends, gaps, plan_filling
from boxtrail.assist.runner import Request, Runner
from boxtrail.document import edits
from boxtrail.document.locate import scratch_project
from boxtrail.document.project import Project
from boxtrail.document.track import Entry, Track
from boxtrail.errors import BoxtrailError
from boxtrail.geometry import checked_box
from boxtrail.tracking.interface import Tracker
from boxtrail.tracking.registry import create_tracker
from boxtrail.video import Video
from boxtrail.video.base import Progress, no_progress


class Done(NamedTuple):
    frames: int
    pauses: list[Pause]


def carry_out(
    project: Project, video: Video, plan: Plan, tracker: Tracker, run: int, progress: Progress
) -> Done:
    """Put a plan's results into the project as they come."""
    request, undo, frames, pauses = Request(run, plan), None, 0, []
    total = request.frames
    progress(0.0)
    with closing(Runner(video).run(request, tracker)) as steps:
        for step in steps:
            if step.entries:
                change = edits.take_results(project.track, step.entries, [step.done])
                undo = project.edit("Track", change, undo)
            pauses += [step.pause] if step.pause else []
            frames += step.picture is not None
            progress(frames / total)
    return Done(frames, pauses)


def legs_to_fill(track: Track, length: int, extend: bool, origin: str) -> list[Leg]:
    """`origin` says in a message where the keyframes came from."""
    if not (keyframes := track.keyframes()):
        raise BoxtrailError(f"There is no box in {origin}. A gap needs one at each end.")
    legs = [*gaps(track), *(ends(track, length) if extend else ())]
    if len(keyframes) == 1 and not (legs or extend):
        raise BoxtrailError(
            f"There is only one keyframe in {origin}, so there is no gap to fill. "
            "Add another, or ask to extend from this one."
        )
    return legs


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
        track = project.track
        project.edit("Import", edits.replace_all(track, boxes))
        if legs := legs_to_fill(track, len(video), extend, "the boxes given"):
            plan = plan_filling(track, legs)
            carry_out(project, video, plan, tracker or create_tracker(), 1, progress)
    return {frame: track.entries[frame] for frame in track.labels()}
