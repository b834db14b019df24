"""Annotation files. Only a format's own module knows where it starts counting."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from boxtrail.document.spans import describe
from boxtrail.document.track import Track
from boxtrail.errors import BoxtrailError, FormatError
from boxtrail.files import refuse_inputs, replacing
from boxtrail.formats import alov, otb
from boxtrail.formats.rows import Row, plain, read_rows
from boxtrail.geometry import Box, checked_box
from boxtrail.video import Video


@dataclass(frozen=True)
class Format:
    """A text format with one object a file. Its boxes are on the video's stored pixel grid."""

    title: str
    suffix: str
    columns: int
    read: Callable[[Sequence[Row], int], Iterable[tuple[Row, int, Box]]]
    write: Callable[[Mapping[int, Box], int], Iterable[tuple[int, str]]]
    """Gives each line with its frame."""
    separator: str


class Original(NamedTuple):
    """A box with the very text that it was read from."""

    box: Box
    form: Format
    line: str


FORMATS = {
    "alov": Format("ALOV", ".ann", 9, alov.read, alov.write, " "),
    "otb": Format("OTB", ".txt", 4, otb.read, otb.write, ","),
}


def format_by_suffix(path: Path) -> Format | None:
    """The format that a suffix stands for by itself; many formats share .txt."""
    return FORMATS["alov"] if path.suffix.lower() == FORMATS["alov"].suffix else None


def format_for(path: Path, name: str | None = None) -> Format:
    """The named format, or the one that the suffix stands for."""
    if name is None and (form := format_by_suffix(path)):
        return form
    choices = " or ".join(FORMATS)
    if name is None:
        raise FormatError(f"The name {path.name} gives no format. Add --format {choices}.")
    if name.lower() not in FORMATS:
        raise FormatError(f"There is no format '{name}'. Use {choices}.")
    return FORMATS[name.lower()]


def recognised(path: Path) -> Format:
    """By its suffix, or else by the length of its first row."""
    by_columns = {form.columns: form for form in FORMATS.values()}
    return format_by_suffix(path) or by_columns[len(read_rows(path, by_columns)[0].values)]


def import_boxes(path: Path, form: Format, video: Video) -> dict[int, Box]:
    return {frame: original.box for frame, original in import_rows(path, form, video).items()}


def import_rows(path: Path, form: Format, video: Video) -> dict[int, Original]:
    def checked(row: Row, stored: Box) -> Box:
        try:
            return checked_box(stored.scaled(*video.stretch), video.size)
        except BoxtrailError as error:
            raise row.error(str(error)) from error

    rows = list(form.read(read_rows(path, form.columns), len(video)))
    boxes = unique((row, frame, checked(row, stored)) for row, frame, stored in rows)
    return {
        frame: Original(boxes[frame], form, form.separator.join(map(plain, row.fields)))
        for row, frame, _ in rows
    }


def unique(rows: Iterable[tuple[Row, int, Box]]) -> dict[int, Box]:
    """Each frame's one box."""
    boxes: dict[int, Box] = {}
    for row, frame, box in rows:
        if boxes.setdefault(frame, box) != box:
            raise row.error("An earlier row has another box for this frame. Keep one of them.")
    return boxes


def export_track(
    track: Track,
    path: Path,
    form: Format,
    video: Video,
    originals: Mapping[int, Original] | None = None,
) -> str:
    """Write the track's labels, and return a report of what was written and left out.

    An original that is still the track's box keeps its own digits and corners.
    """
    labels = track.labels()
    if not labels:
        raise FormatError("There are no boxes to export. Draw one first.")
    refuse_inputs(path, video.files())
    across, down = video.stretch
    stored = {frame: box.scaled(1 / across, 1 / down) for frame, box in labels.items()}
    kept = {
        frame: original.line
        for frame, original in (originals or {}).items()
        if (original.box, original.form) == (labels.get(frame), form)
    }
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(
            f"{kept.get(frame, line)}\n" for frame, line in form.write(stored, len(video))
        )
    return summary(track, path, len(video))


def summary(track: Track, path: Path, length: int) -> str:
    labels = track.labels()
    missing: dict[str, list[int]] = {}
    for frame in range(length):
        if frame not in labels:
            missing.setdefault(_why_left_out(track, frame), []).append(frame)
    count = "1 box" if len(labels) == 1 else f"{len(labels)} boxes"
    reasons = "; ".join(f"{describe(frames)} ({why})" for why, frames in missing.items())
    return f"Wrote {count} to {path.name}." + (f" Left out: {reasons}." if missing else "")


def _why_left_out(track: Track, frame: int) -> str:
    if track.is_outside(frame):
        return "outside"
    if frame not in track.entries:
        return "no box"
    return "lost" if track.entries[frame].absent else "not repaired"
