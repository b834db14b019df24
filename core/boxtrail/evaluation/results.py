"""Result files: a tracker's regions for each clip, in the clip's own pixel origin."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from boxtrail.clips import Clip
from boxtrail.errors import BoxtrailError, FormatError
from boxtrail.files import replacing
from boxtrail.formats import alov
from boxtrail.formats.regions import COLUMNS, FAILED, STARTED, Region, region, region_text
from boxtrail.formats.rows import Row, equally_long, read_rows, unique
from boxtrail.formats.scene import MAX_FRAMES

REPETITION = re.compile(r"_\d{3}$")


def write_results(file: Path, clip: Clip, regions: Iterable[Region]) -> None:
    with replacing(file) as draft:
        lines = (f"{region_text(found, clip.first_pixel)}\n" for found in regions)
        draft.write_text("".join(lines), "utf-8", newline="\n")


class ResultFolder:
    """Holds <clip>.txt or <clip>.ann, or VOT's and GOT-10k's <clip>/<clip>_001.txt and so on."""

    def __init__(self, place: Path) -> None:
        if not place.exists():
            raise BoxtrailError(f"There is no {place}. Check the path.")
        self._place, self._files = place, defaultdict(list)
        for file in [place] if place.is_file() else sorted(place.rglob("*")):
            if file.suffix.lower() in (".txt", ".ann") and file.is_file():
                repeated = REPETITION.sub("", file.stem) == file.parent.name
                self._files[_key(file.parent.name if repeated else file.stem)].append(file)

    def files(self, clip: Clip, alone: bool) -> list[Path]:
        """`alone` says that there is no other clip, so that a file of any name can be its."""
        if alone and self._place.is_file():
            return [self._place]
        files = [file for file in self._files[_key(clip.name)] if not file.samefile(clip.labels)]
        if not files:
            raise BoxtrailError(f"{self._place} has no {clip.name}.txt. Each clip needs a result.")
        if len({(file.parent, REPETITION.sub("", file.stem), file.suffix) for file in files}) > 1:
            raise BoxtrailError(
                f"{files[0]} and {files[-1]} are both results for {clip.name}. "
                "Give each tracker's and experiment's folder by itself."
            )
        return files


def read_results(file: Path, clip: Clip, restarts: bool) -> list[Region]:
    rows = read_rows(file, (*COLUMNS, 5, 9))
    if len(rows[0].values) % 2 and len(rows[0].values) > 1:
        regions = _numbered(rows, clip)
    elif len(rows) < clip.length or len(rows) != (clip.rows or len(rows)):
        raise FormatError(f"{file} has {len(rows)} rows for {clip.length} frames. It needs all.")
    else:
        regions = [region(row, clip.first_pixel) for row in rows[: clip.length]]
    codes = {found.code for found in regions}
    if restarts and STARTED not in codes:
        raise FormatError(f"{file} is from one pass, without restarts. Add --protocol otb.")
    if FAILED in codes and not restarts:
        raise FormatError(f"{file} is from a run with restarts. Add --protocol vot.")
    return regions


def _numbered(rows: list[Row], clip: Clip) -> list[Region]:
    """ALOV's rows, of four corners or of x, y, w, h after the frame's number."""
    boxed = []
    for row in equally_long(rows):
        frame, *numbers = row.values
        if found := region(row._replace(values=numbers), clip.first_pixel - 1).box:
            boxed.append(row._replace(values=[frame, *found]))
    boxes = unique(alov.boxes_in(boxed, clip.rows or MAX_FRAMES))
    return [Region(boxes.get(frame)) for frame in range(clip.length)]


def _key(name: str) -> str:
    """Toolkits name OTB's second Jogging object Jogging-2, Jogging_2 or Jogging.2."""
    return re.sub(r"[._-](?=\d$)", "-", name.lower())
