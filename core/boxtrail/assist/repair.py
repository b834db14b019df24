"""Repairing drift between two marks: a new pass from the correction, merged with the old one."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import accumulate, groupby

from boxtrail.assist.follow import Step, bridged
from boxtrail.assist.plan import Leg
from boxtrail.document.track import Entry
from boxtrail.geometry import Size, blend, iou
from boxtrail.tracking.interface import picture_size
from boxtrail.video import Picture

SAME_OBJECT_IOU = 0.5
REJOINED_IOU = 0.8
REJOINED_FRAMES = 10
"""Where the passes agree closely for this long the drift is behind, and the old boxes stay."""


def _agreement(new: Entry, old: Entry | None) -> float:
    return 0.0 if old is None or old.absent or new.absent else iou(new.box, old.box)


def _trust(entry: Entry | None) -> float:
    return 0.0 if entry is None or entry.absent else entry.confidence or 0.0


def repair(leg: Leg, seen: Iterable[tuple[int, Picture, Entry]]) -> Iterator[Step]:
    """Found boxes are given as they come; the last step settles the whole leg."""
    new: dict[int, Entry] = {}
    agreeing, ahead = 0, set(leg.drifted)
    for frame, picture, entry in seen:
        new[frame] = entry
        ahead.discard(frame)
        agrees = not ahead and _agreement(entry, leg.stale.get(frame)) >= REJOINED_IOU
        agreeing = agreeing + 1 if agrees else 0
        if agreeing == REJOINED_FRAMES or frame == leg.frames[-1]:
            yield Step(frame, picture, _settle(leg, new, picture_size(picture)), leg.frames)
            return
        yield Step(frame, picture, {} if entry.absent else {frame: entry})


def _settle(leg: Leg, new: Mapping[int, Entry], size: Size) -> dict[int, Entry]:
    """A box for each frame that the new pass has seen, and for old holes beyond those."""
    merged = dict(zip(new, _merge(leg, new), strict=True))
    for frame in leg.frames[len(new) :]:
        if frame in leg.stale:
            merged[frame] = leg.stale[frame]
    boxes = {leg.origin: leg.box, **{f: e.box for f, e in merged.items() if not e.absent}}
    if leg.far and not leg.far.absent:
        boxes[leg.frames.stop] = leg.far.box
    step = leg.frames.step
    for absent, group in groupby(list(merged.items()), lambda item: item[1].absent):
        lost = dict(group)
        before, after = boxes.get(next(iter(lost)) - step), boxes.get(next(reversed(lost)) + step)
        if absent and before and after:
            merged |= bridged(lost, before, after, size)
    return {f: entry for f, entry in merged.items() if f in new or entry is not leg.stale[f]}


def _merge(leg: Leg, new: Mapping[int, Entry]) -> Iterator[Entry]:
    """The better pass on each stretch. The new one can drift too, and must not spoil good boxes."""
    pairs = [(entry, leg.stale.get(frame)) for frame, entry in new.items()]
    arrived = len(new) == len(leg.frames) and _agreement(pairs[-1][0], leg.far) >= SAME_OBJECT_IOU
    start = 0
    for agree, group in groupby(pairs, lambda pair: _agreement(*pair) >= SAME_OBJECT_IOU):
        stretch = list(group)
        first, last = start == 0, start + len(stretch) == len(pairs)
        leads = [0.0, *accumulate(_trust(entry) - _trust(old) for entry, old in stretch)]
        if first and last and not arrived:
            # The passes never met: hand over where each has the most confidence on its own side.
            kept = len(leads) - 1 - leads[::-1].index(max(leads))
        elif first or last:
            kept = len(stretch) if first or arrived else 0
        else:
            kept = len(stretch) if leads[-1] > 0 else 0
        for at, (entry, old) in enumerate(stretch):
            if agree and old:  # Each pass is the better near its own keyframe.
                share = (start + at + 1) / (len(pairs) + 1)
                yield replace(entry, box=blend(entry.box, old.box, share))
            else:
                yield entry if at < kept else old or replace(entry, absent=True)
        start += len(stretch)
