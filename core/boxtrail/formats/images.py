"""Which frame each image of a detection data set is."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from boxtrail.errors import FormatError
from boxtrail.formats.found import Found
from boxtrail.formats.questions import Unclear
from boxtrail.geometry import Size
from boxtrail.video.base import IMAGE_SUFFIXES, natural

NUMBERED = re.compile(r"(.*?)([0-9]{1,18})")
FROM_ZERO = "frame_"
"""CVAT, Datumaro and Boxtrail put this before a frame's number."""


def files_under(path: Path, suffix: str) -> list[Path]:
    """The file itself, or those in a folder and below it."""
    if not path.is_dir():
        return [path]
    files = (file for file in path.rglob("*") if file.suffix.lower() == suffix)
    return sorted((file for file in files if file.name[0] != "." and file.is_file()), key=natural)


def frames_of(found: Found, names: Sequence[str], sizes: Sequence[Size | None]) -> list[int]:
    """By the video's own image names, by the numbers in the names, or else by their order."""
    paths = [PureWindowsPath(name) for name in names]  # It takes both kinds of slash.
    stems = [p.stem if p.suffix.lower() in IMAGE_SUFFIXES else p.name for p in paths]
    own = {Path(name).stem.casefold(): frame for frame, name in enumerate(found.scene.images)}
    if all(stem.casefold() in own for stem in stems):
        frames = [own[stem.casefold()] for stem in stems]
    elif (numbered := _by_number(found, stems)) is not None:
        frames = numbered
    else:
        frames = _by_order(found, [path.name for path in paths])
    if len(set(frames)) < len(frames):
        raise FormatError(
            f"{found.name} has two images for one frame. Import one video's at a time."
        )
    take_frames(found, frames, sizes)
    return frames


def take_frames(found: Found, frames: Sequence[int], sizes: Sequence[Size | None]) -> None:
    found.listed = sorted(frames)
    known = {frame: size for frame, size in zip(frames, sizes, strict=True) if size and min(size)}
    if len(set(known.values())) > 1 and not found.scene.at_hand:
        found.scene, found.consecutive = replace(found.scene, sizes=known), False
    else:
        for size in set(known.values()):
            found.states(size=size)


def _by_number(found: Found, stems: list[str]) -> list[int] | None:
    matches = [match for stem in stems if (match := NUMBERED.fullmatch(stem[-255:]))]
    if len(matches) < len(stems) or len(prefixes := {match[1] for match in matches}) > 1:
        return None
    numbers, first, [prefix] = [int(match[2]) for match in matches], found.answers.first, prefixes
    if first is None:
        if not (found.scene.at_hand or prefix.endswith(FROM_ZERO)):
            return None
        if len(numbers) == found.scene.length:
            first = min(numbers)
        elif prefix.endswith(FROM_ZERO) or min(numbers) == 0:
            first = 0
        else:
            cause = f"The images of {found.name}, such as {stems[0]}, may count from 0 or from 1."
            raise Unclear(cause, "first", ["0", "1"])
        if not found.scene.at_hand and (name := prefix.removesuffix(FROM_ZERO).rstrip("_")):
            found.scene = replace(found.scene, name=f"{name}.mp4")
    places = ((f"{found.name}, image {stem}", 0) for stem in stems)
    return [
        found.frame(number, first, place) for number, place in zip(numbers, places, strict=True)
    ]


def _by_order(found: Found, names: list[str]) -> list[int]:
    scene, order = found.scene, sorted(range(len(names)), key=lambda at: natural(Path(names[at])))
    if scene.at_hand and (scene.images or len(names) != scene.length):
        raise FormatError(
            f"The images of {found.name}, such as {names[0]}, are not named like the frames of "
            f"{scene.name}. Use the folder of those images as the video, or name them like "
            f"{FROM_ZERO}000000."
        )
    if not scene.at_hand:
        found.scene = replace(scene, length=len(names), images=[names[at] for at in order])
        found.consecutive = False
    return sorted(range(len(names)), key=order.__getitem__)
