"""Where all the objects are, as far as that is known when a run begins."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boxtrail.document.document import Document
from boxtrail.document.records import Frames
from boxtrail.geometry import Box, Boxes

FARTHEST = 3
"""A keyframe tells of the motion in a gap from up to this many of the gap's lengths away."""


class Surroundings(NamedTuple):
    others: Boxes
    """[frames, objects, 4], on the gap's frames and both its ends."""
    keyframes: list[tuple[int, Box]]
    """The object's own next ones beyond each end."""


class Crowd:
    def __init__(self, document: Document) -> None:
        self._tracks = {n: track for n, track in document.tracks.items() if track.labelled.any()}
        self._known = [
            (track.entries.frames[track.labelled], track.entries.column("box")[track.labelled].T)
            for track in self._tracks.values()
        ]

    def boxes_on(self, frames: Frames) -> Boxes:
        """[frames, objects, 4]: on the straight line where one has no box yet, or zeros."""
        found = np.zeros((len(frames), len(self._tracks), 4))
        for at, (track, (known, sides)) in enumerate(
            zip(self._tracks.values(), self._known, strict=True)
        ):
            if known[0] <= frames.max() and frames.min() <= known[-1]:
                found[:, at] = np.transpose(
                    [np.interp(frames, known, side, 0, 0) for side in sides]
                )
                found[track.outside(frames), at] = 0
        return found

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
