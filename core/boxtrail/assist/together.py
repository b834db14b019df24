"""A run of any number of objects. They keep together, so that a decoded frame serves them all."""

import math
import threading
from collections import defaultdict
from collections.abc import Callable, Container, Generator, Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from boxtrail.assist.crew import Crew, Place
from boxtrail.assist.crossings import with_tracks_crossed
from boxtrail.assist.follow import Step
from boxtrail.assist.plan import Leg, Plan
from boxtrail.assist.runner import Runner
from boxtrail.document import edits
from boxtrail.document.document import Document
from boxtrail.tracking.interface import Tracker
from boxtrail.video import Video
from boxtrail.video.prefetch import AHEAD
from boxtrail.video.shared import SharedFrames

AT_ONCE = 24
"""Each object has a model in memory. More objects than this go through the video in turns."""


class Report(NamedTuple):
    run: int
    step: Step
    left: Plan
    """What would finish this object's work, if the run stopped here."""


class _Share(NamedTuple):
    """Legs that are done one after another."""

    run: int
    legs: Sequence[Leg]
    taught: Callable[[], Tracker]
    video: Video


def run_together(
    runner: Runner, plans: Mapping[int, Plan], tracker: Tracker, dropped: Container[int] = ()
) -> Generator[Report]:
    """Carry out plans, given by their runs' ids. A pause ends its own plan only.

    Any thread may add a track's id to `dropped`, to end its plan. Close this to stop them all.
    """
    crew, left = Crew.of([*plans.values()], tracker), dict(plans)
    ordered = sorted(plans, key=lambda run: _place(plans[run].legs[0]))
    for first in range(0, len(ordered), AT_ONCE):
        with ExitStack() as stack:
            shared = SharedFrames(runner.video)
            turn = max(shared.capacity - 2 * AHEAD, 1)
            if len(plans) > 1:
                runs = ordered[first : first + AT_ONCE]
                shares = [_whole(runner, run, plans[run], tracker.fork(), shared) for run in runs]
                slack: float = turn // 3 if all(plans[run].is_all_gaps for run in runs) else 1
            else:
                [(run, plan)], slack = plans.items(), math.inf
                video = shared if crew.lanes > 1 and plan.frames < turn else runner.video
                shares = _split(_whole(runner, run, plan, tracker, video), crew.lanes, stack)
            streams = [
                stack.enter_context(closing(_steps(runner, plans[s.run], s, turn, dropped)))
                for s in shares
            ]
            merged = stack.enter_context(closing(crew.merged(streams, tracker, slack)))
            for run, leg, step in filter(None, merged):
                left[run] = _after(left[run], leg, step)
                yield Report(run, step, left[run])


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


def _whole(runner: Runner, run: int, plan: Plan, tracker: Tracker, video: Video) -> _Share:
    """The tracker is taught when it is first needed, and once however the share is split."""
    teach, lock = cache(lambda: runner.teach(tracker, plan, video)), threading.Lock()

    def taught() -> Tracker:
        with lock:
            teach()
        return tracker

    return _Share(run, plan.legs, taught, video)


def _split(share: _Share, count: int, stack: ExitStack) -> list[_Share]:
    """Into parts with about as many frames. Each has a decoder, as they lie far apart."""
    parts: list[list[Leg]] = [[] for _ in range(count)]
    done, total = 0, sum(len(leg.frames) for leg in share.legs)
    for leg in share.legs:
        parts[(2 * done + len(leg.frames)) * count // (2 * total)].append(leg)
        done += len(leg.frames)
    first, *others = filter(None, parts)
    return [share._replace(legs=first)] + [
        share._replace(legs=legs, video=stack.enter_context(share.video.reopen()))
        for legs in others
    ]


def _steps(
    runner: Runner, plan: Plan, share: _Share, turn: int, dropped: Container[int]
) -> Generator[tuple[Place, tuple[int, Leg, Step] | None]]:
    """An object has a gap, or `turn` frames of it, at a time: so many stay decoded for the next."""
    for leg in share.legs:
        yield _place(leg), None
        with closing(runner.steps(share.taught(), plan, leg, share.run, share.video)) as steps:
            for count, step in enumerate(steps):
                turns = count // turn * (len(leg.frames) > turn)
                yield _place(leg, turns if leg.far else count + 1), (share.run, leg, step)
                if plan.track in dropped or _ends_plan(plan, leg, step):
                    return


def _place(leg: Leg, done: int = 0) -> Place:
    """Forward through the video, and then backward."""
    if leg.far:
        return Place(False, min(leg.origin, leg.frames.stop), done)
    return Place(leg.frames.step < 0, leg.frames.start * leg.frames.step + done)


def _ends_plan(plan: Plan, leg: Leg, step: Step) -> bool:
    return bool(step.pause) and not (plan.filling or leg.patient)


def _after(left: Plan, leg: Leg, step: Step) -> Plan:
    if _ends_plan(left, leg, step):
        return replace(left, legs=())
    if leg.far:  # Gaps end in any order.
        others = tuple(each for each in left.legs if each is not leg) if step.entries else left.legs
        return replace(left, legs=others)
    if step.pause or step.frame == leg.frames[-1]:
        return replace(left, legs=left.legs[1:])
    if (entry := step.entries[step.frame]).absent:
        return left
    frames = range(step.frame + leg.frames.step, leg.frames.stop, leg.frames.step)
    rest = replace(leg, origin=step.frame, box=entry.box, frames=frames, guesses={})
    return replace(left, legs=(rest, *left.legs[1:]))
