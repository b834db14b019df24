"""Where all the objects are, as far as that is known when a run begins."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxtrail.document.document import Document
from boxtrail.document.records import Frames
from boxtrail.document.track import Track
from boxtrail.geometry import Box, Boxes

FARTHEST = 3
"""A keyframe tells of the motion in a gap from up to this many of the gap's lengths away."""


class Surroundings(NamedTuple):
    others: Boxes
    """[frames, objects, 4], on the gap's frames and both its ends."""
    keyframes: list[tuple[int, Box]]
    """The object's own next ones beyond each end."""


def _known(track: Track) -> NDArray[np.float64]:
    """Rows of the frames that have a label, and of x, y, w and h there."""
    columns = np.c_[track.entries.frames, track.entries.column("box")][track.labelled]
    return np.ascontiguousarray(columns.T)


class Crowd:
    def __init__(self, document: Document) -> None:
        self._tracks = {n: track for n, track in document.tracks.items() if track.labelled.any()}
        self._known = [_known(track) for track in self._tracks.values()]

    def boxes_on(self, frames: Frames) -> Boxes:
        """[frames, objects, 4]: on the straight line where one has no box yet, or zeros."""
        found, wanted = np.zeros((len(self._tracks), 4, len(frames))), frames.astype(float)
        for own, track, (known, *sides) in zip(
            found, self._tracks.values(), self._known, strict=True
        ):
            own[:] = [np.interp(wanted, known, side, 0, 0) for side in sides]
            if len(track.marks) > len(track.keyframes):
                own[:, track.outside(frames)] = 0
        return found.transpose(2, 0, 1)

    def apart_from(self, track: int) -> NDArray[np.bool_]:
        """For each object, whether it is another than this."""
        return np.array([number != track for number in self._tracks])

    def around(self, number: int, gap: range) -> Surroundings:
        track, origin, keyframes = self._tracks[number], gap.start - gap.step, []
        for end, step in ((origin, -gap.step), (gap.stop, gap.step)):
            beyond = track.next_anchor(end, step)
            reach = range(end, end + step * (FARTHEST * (len(gap) + 1) + 1), step)
            if beyond is not None and beyond in reach and not track.is_outside(beyond):
                keyframes.append((beyond, track.entries[beyond].box))
        others = self.boxes_on(np.arange(origin, gap.stop + gap.step, gap.step))
        return Surroundings(others[:, self.apart_from(number)], keyframes)
