"""A run of any number of objects. They take turns, so that a decoded frame serves them all."""

import heapq
from collections import defaultdict
from collections.abc import Container, Generator, Iterable, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

from boxtrail.assist.crossings import with_tracks_crossed
from boxtrail.assist.follow import Step
from boxtrail.assist.plan import Leg, Plan
from boxtrail.assist.runner import Runner
from boxtrail.document import edits
from boxtrail.document.document import Document
from boxtrail.tracking.interface import Tracker
from boxtrail.video.prefetch import AHEAD

AT_ONCE = 24
"""Each object has a model in memory. More objects than this go through the video in turns."""
Place = tuple[int, int, int]
"""The object with the lowest goes on next."""


class Report(NamedTuple):
    run: int
    step: Step
    left: Plan
    """What would finish this object's work, if the run stopped here."""


def run_together(
    runner: Runner, plans: Mapping[int, Plan], tracker: Tracker, dropped: Container[int] = ()
) -> Generator[Report]:
    """Carry out plans, given by their runs' ids. A pause ends its own plan only.

    Any thread may add a track's id to `dropped`, to end its plan. Close this to stop them all.
    """
    ordered = sorted(plans.items(), key=lambda item: _place(item[1].legs[0]))
    for first in range(0, len(ordered), AT_ONCE):
        with ExitStack() as stack:
            many = len(plans) > 1
            shared = stack.enter_context(runner.sharing()).capacity if many else 0
            turn = max(shared - 2 * AHEAD, 1)
            streams = [
                stack.enter_context(closing(_reports(runner, run, plan, own, turn, dropped)))
                for run, plan in ordered[first : first + AT_ONCE]
                for own in [tracker.fork() if many else tracker]
            ]
            merged = heapq.merge(*streams, key=itemgetter(0))
            yield from (report for _, report in merged if report)


def with_results(document: Document, reports: Iterable[Report]) -> Document:
    steps = defaultdict(list)
    for _, step, left in reports:
        if step.entries and left.track in document.tracks:
            steps[left.track].append(step)
    tracks = [
        edits.take_results(
            document.tracks[number],
            {frame: entry for step in own for frame, entry in step.entries.items()},
            [step.done for step in own],
        )
        for number, own in steps.items()
    ]
    return with_tracks_crossed(document, tracks) if tracks else document


def _reports(
    runner: Runner, run: int, plan: Plan, tracker: Tracker, turn: int, dropped: Container[int]
) -> Generator[tuple[Place, Report | None]]:
    """An object has a gap, or `turn` frames of it, at a time: so many stay decoded for the next."""
    for at, leg in enumerate(plan.legs):
        yield _place(leg), None
        if not at:
            runner.teach(tracker, plan)
        left = replace(plan, legs=plan.legs[at:])
        with closing(runner.steps(tracker, plan, leg, run)) as steps:
            for count, step in enumerate(steps):
                left = _after(left, leg, step)
                turns = count // turn * (len(leg.frames) > turn)
                yield _place(leg, turns if leg.far else count), Report(run, step, left)
                if plan.track in dropped or not left.legs:
                    return


def _place(leg: Leg, done: int = 0) -> Place:
    """Forward through the video, and then backward."""
    if leg.far:
        return 0, min(leg.origin, leg.frames.stop), done
    return leg.frames.step < 0, leg.frames.start * leg.frames.step + done, 0


def _after(left: Plan, leg: Leg, step: Step) -> Plan:
    if step.pause and not (left.filling or leg.patient):
        return replace(left, legs=())
    if step.pause or (step.entries and (leg.far or step.frame == leg.frames[-1])):
        return replace(left, legs=left.legs[1:])
    if leg.far or (entry := step.entries[step.frame]).absent:
        return left
    frames = range(step.frame + leg.frames.step, leg.frames.stop, leg.frames.step)
    rest = replace(leg, origin=step.frame, box=entry.box, frames=frames, guesses={})
    return replace(left, legs=(rest, *left.legs[1:]))
