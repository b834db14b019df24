"""OTB: x,y,w,h for every frame in turn, with pixels counted from 1 and NaN for no box."""

import math
from collections.abc import Iterator, Mapping, Sequence

from boxtrail.formats.regions import Region, region_text
from boxtrail.formats.rows import Row
from boxtrail.geometry import Box


def read(rows: Sequence[Row], length: int) -> Iterator[tuple[Row, int, Box]]:
    if len(rows) != length:
        raise rows[-1].error(
            f"The file has {len(rows)} rows for {length} frames. OTB needs a row for every "
            "frame, with NaN,NaN,NaN,NaN where there is no box."
        )
    for frame, row in enumerate(rows):
        x, y, w, h = row.values
        if any(row.values) and not all(map(math.isnan, row.values)):
            yield row, frame, Box(x - 1, y - 1, w, h)


def write(boxes: Mapping[int, Box], length: int) -> Iterator[tuple[int, str]]:
    for frame in range(length):
        yield frame, region_text(Region(boxes.get(frame)), first_pixel=1)
