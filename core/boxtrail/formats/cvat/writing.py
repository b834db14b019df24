"""Writing a CVAT file. CVAT keeps only keyframes, so enough machine boxes are written as such."""

from collections.abc import Iterator
from itertools import count
from xml.etree.ElementTree import fromstring

import numpy as np

from boxtrail.document.records import DRAWN
from boxtrail.document.track import Track
from boxtrail.formats.cvat.meta import OURS, UNLABELLED, meta_text
from boxtrail.formats.cvat.reading import CORNERS, ROOT
from boxtrail.formats.format import Files
from boxtrail.formats.found import ORIGINS
from boxtrail.formats.keyed import needed_keys, visible_runs
from boxtrail.formats.markup import xml_text
from boxtrail.formats.rows import number_text
from boxtrail.formats.sheet import Part, Sheet

MAIN = "annotations.xml"


def write(sheet: Sheet) -> Files:
    yield MAIN, _lines(sheet)


def _lines(sheet: Sheet) -> Iterator[str]:
    yield f'<?xml version="1.0" encoding="utf-8"?>\n<{ROOT}>\n  <version>1.1</version>\n'
    yield f"  {meta_text(sheet)}\n"
    shapes = sheet.document.job.shapes if sheet.document.job else ()
    taken = {fromstring(shape).get("id") for shape in shapes}
    spare = (number for number in count(sheet.document.next_id) if str(number) not in taken)
    for part in sheet.parts:
        if len(part.frames):
            number = part.track.id - 1
            yield from _track(sheet, part, next(spare) if str(number) in taken else number)
    yield from (f"  {shape}\n" for shape in shapes)
    yield f"</{ROOT}>\n"


def _track(sheet: Sheet, part: Part, number: int) -> Iterator[str]:
    source = "manual" if (part.origins == DRAWN).all() else "semi-auto"
    said = {"id": str(number), "label": part.track.label, "source": source, **part.track.carried}
    depth = f'z_order="{xml_text(said.pop("z_order", "0"))}"'
    yield "  <track " + " ".join(f'{n}="{xml_text(value)}"' for n, value in said.items()) + ">\n"
    grid = sheet.frames
    assert isinstance(grid, range)
    for run in visible_runs(part, grid.step):
        yield from _boxes(sheet, run, grid, depth)
    yield "  </track>\n"


def _boxes(sheet: Sheet, run: Part, grid: range, depth: str) -> Iterator[str]:
    """A visible stretch, and the marker that ends it."""
    track, frames, job = run.track, run.frames.tolist(), sheet.document.job
    corners = np.hstack([run.boxes[:, :2], run.boxes[:, :2] + run.boxes[:, 2:]]).tolist()
    states = [
        (hidden, _values(sheet, track, f)) for f, hidden in zip(frames, run.occluded, strict=True)
    ]
    wanted = [
        origin == DRAWN or states[at] != states[at - 1] for at, origin in enumerate(run.origins)
    ]
    keys = needed_keys(corners, wanted)

    def line(frame: int, at: int, outside: bool, ours: str) -> str:
        number = job.numbers[job.frames.index(frame)] if job else frame
        hidden, values = states[at]
        flags = f'outside="{outside:d}" occluded="{hidden:d}" keyframe="{keys[at]:d}"'
        box = " ".join(f'{n}="{number_text(v)}"' for n, v in zip(CORNERS, corners[at], strict=True))
        extra = f' {OURS}="{ours}"' if ours else ""
        return f'    <box frame="{number}" {flags} {box} {depth}{extra}>{values}</box>\n'

    for at, (frame, origin) in enumerate(zip(frames, run.origins.tolist(), strict=True)):
        yield line(frame, at, False, "" if origin == DRAWN else ORIGINS[origin])
    if (after := frames[-1] + grid.step) in grid:
        gone = track.is_outside(after)
        yield line(after, -1, True, "" if gone else UNLABELLED)
        if not gone and (later := _leaves(track, after, grid)) is not None:
            yield line(later, -1, True, "")


def _leaves(track: Track, frame: int, grid: range) -> int | None:
    """After frames with no box: where the object is marked outside, if it is before its next."""
    mark = track.next_mark(frame, 1)
    if mark is None or not track.is_outside(mark) or track.entries.within(range(frame, mark)):
        return None
    first = mark + (grid.start - mark) % grid.step
    return first if first in grid and track.is_outside(first) else None


def _values(sheet: Sheet, track: Track, frame: int) -> str:
    values = sheet.document.values(track, frame).items()
    return "".join(f'<attribute name="{xml_text(n)}">{xml_text(v)}</attribute>' for n, v in values)
