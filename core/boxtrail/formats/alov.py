"""ALOV: a frame number and four corners a row, with frames and pixels counted from 1."""

import math
from collections.abc import Iterator, Mapping, Sequence

from boxtrail.formats.rows import Row, number_text
from boxtrail.geometry import Box

MAX_FRAMES = 10_000_000
"""Stands in for the length of a video that is not at hand."""


def read(rows: Sequence[Row], length: int) -> Iterator[tuple[Row, int, Box]]:
    for row in rows:
        frame, xs, ys = row.values[0], row.values[1::2], row.values[2::2]
        if not frame.is_integer() or frame < 1:
            raise row.error(f"ALOV counts frames 1, 2, 3, so there is no frame {frame:g}.")
        if frame > length:
            raise row.error(
                f"Frame {frame:g} is past the video's {length} frames. Is it another's?"
            )
        if not all(map(math.isfinite, row.values)):
            raise row.error("A corner is not a number. Leave out the row of an absent object.")
        yield (
            row,
            int(frame) - 1,
            Box.from_corners(min(xs) - 1, min(ys) - 1, max(xs) - 1, max(ys) - 1),
        )


def write(boxes: Mapping[int, Box], length: int) -> Iterator[tuple[int, str]]:
    for frame, box in sorted(boxes.items()):
        corners = box.right, box.y, box.x, box.y, box.x, box.bottom, box.right, box.bottom
        yield frame, " ".join([str(frame + 1), *(number_text(value + 1) for value in corners)])
