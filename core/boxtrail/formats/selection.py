"""Which frames and boxes an export holds."""

from collections.abc import Iterator

import numpy as np

from boxtrail.document.document import Document
from boxtrail.document.records import Flags, Frames
from boxtrail.document.spans import covered, describe
from boxtrail.document.track import Track
from boxtrail.errors import FormatError
from boxtrail.formats.format import Feature, Format, Kind
from boxtrail.formats.scene import Scene
from boxtrail.formats.sheet import Part, Sheet
from boxtrail.geometry import intersections


def selected(document: Document, scene: Scene, form: Format, every: int) -> tuple[Sheet, list[str]]:
    """The sheet, and a remark on each kind of thing that is left off it."""
    assert scene.length
    parts, remarks = [Part.of(track, scene.stretch) for track in document.tracks.values()], []
    grid = range(0, scene.length, every)
    if (job := document.job) and Feature.SHAPES in form.holds:
        if every > 1:
            raise FormatError("A CVAT job keeps its own frames, so it cannot be thinned out.")
        grid, count = job.frames, sum(len(part.frames) for part in parts)
        parts = [part.only(_on(part.frames, grid)) for part in parts]
        if lost := count - sum(len(part.frames) for part in parts):
            remarks.append(f"Boxes on frames that the CVAT job does not have: {lost}.")
    if form.kind is not Kind.DETECTION:
        parts = [part.only(_on(part.frames, grid)) for part in parts]
        return Sheet(document, scene, parts, grid, every), remarks
    parts = [_clipped(part, scene) for part in parts]
    listed = _on(np.arange(scene.length), grid)
    for reason, frames in _unfit(document, parts, scene.length):
        if (frames & listed).any():
            remarks.append(f"Left out {describe(np.flatnonzero(frames & listed))}: {reason}.")
            listed &= ~frames
    parts = [part.only(listed[part.frames]) for part in parts]
    return Sheet(document, scene, parts, np.flatnonzero(listed).tolist(), every), remarks


def _on(frames: Frames, grid: range) -> Flags:
    inside = (grid.start <= frames) & (frames < grid.stop)
    return np.logical_and(inside, (frames - grid.start) % grid.step == 0)  # type: ignore[no-any-return]


def _clipped(part: Part, scene: Scene) -> Part:
    sizes = [scene.size_of(f) for f in part.frames.tolist()] if scene.sizes else [scene.size_of()]
    boxes = intersections(part.boxes, np.pad(np.reshape(sizes, (-1, 2)), ((0, 0), (2, 0))))
    return part._replace(boxes=boxes).only(boxes[:, 2:].min(1, initial=1) > 0)


def _unfit(document: Document, parts: list[Part], length: int) -> Iterator[tuple[str, Flags]]:
    """A missing box would teach a detector that its object is background."""
    if document.complete:
        yield "not marked as complete", ~covered(np.arange(length), document.complete)
    else:
        empty = np.ones(length, bool)
        for part in parts:
            empty[part.frames] = False
        yield "no box", empty
    holes, open_ends = np.zeros(length + 1, int), np.zeros(length + 1, bool)
    for track in document.tracks.values():
        starts, stops = _holes(track)
        np.add.at(holes, starts, 1)
        np.add.at(holes, stops, -1)
        if not (document.complete or track.is_outside(length)):
            open_ends[track.entries.frames[-1] + 1] = True
    yield "an object is lost or has no box yet", holes.cumsum()[:-1] > 0
    cure = "Mark it outside there, or mark the frames as complete (--complete)"
    yield f"an object's track has ended, but it may be in view. {cure}", open_ends.cumsum()[:-1] > 0


def _holes(track: Track) -> tuple[Frames, Frames]:
    """The starts and stops of the spans where it has begun, is not outside, and has no label."""
    frames = track.entries.frames
    stops, inside = np.r_[frames[1:], frames[-1] + 1], ~(track.drawn & track.absent)
    return (frames + track.labelled)[inside], stops[inside]
