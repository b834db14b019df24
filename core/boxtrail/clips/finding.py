"""Finding the labelled clips in folders, whatever their layout."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from boxtrail.clips import layouts
from boxtrail.clips.clip import Clip
from boxtrail.document.locate import SUFFIX, is_project
from boxtrail.errors import BoxtrailError
from boxtrail.video.base import IMAGE_SUFFIXES, VIDEO_SUFFIXES

TRUTH = re.compile(r"groundtruth(_rect(\.\d+)?)?\.txt")


def find_clips(
    places: Iterable[Path], machine_boxes: bool = False, apart_from: Iterable[Path] = ()
) -> list[Clip]:
    """Every clip at or under these places, each with a name of its own.

    A project's truth is its keyframes, or with `machine_boxes` all that it would export.
    """
    places = [Path(os.path.abspath(place)) for place in places]
    clips: list[Clip] = []
    sparse: list[Path] = []
    videos: dict[str, list[Path]] = defaultdict(list)
    skipped = {folder.resolve() for folder in apart_from}
    for place in places:
        if not place.exists():
            raise BoxtrailError(f"There is no {place}. Check the path.")
        for folder, files in folders_in(place, skipped - {place.resolve(), place.resolve().parent}):
            for name, path in files.items():
                suffix = path.suffix.lower()
                if suffix in VIDEO_SUFFIXES:
                    videos[path.stem.lower()].append(path)
                if place.is_file() and path != place:
                    continue
                # Of OTB's two files for Human4, one is empty.
                if (truth := TRUTH.fullmatch(name)) and (path.stat().st_size or not truth[2]):
                    clips.append(layouts.row_a_frame(folder, files, path))
                elif name == "gt" and (path / "gt.txt").is_file():
                    clips += layouts.mot_clips(folder, files, path / "gt.txt")
                elif is_project(path) and path.is_file():
                    clips += layouts.project_clips(path, machine_boxes)
                # `boxtrail fill` puts an export, machine boxes and all, beside each project.
                elif suffix == ".ann" and (
                    path == place or path.stem.lower() + SUFFIX not in files
                ):
                    sparse.append(path)
            if any(path.suffix.lower() in IMAGE_SUFFIXES for path in files.values()):
                videos[folder.name.lower()].append(folder)
    clips += [
        layouts.alov_clip(path, nearest_video(path, videos[path.stem.lower()])) for path in sparse
    ]
    once = {(clip.labels.resolve(), clip.name): clip for clip in clips if clip.truth}
    if not once:
        raise BoxtrailError(
            f"There are no labelled clips in {', '.join(map(str, places))}. Give an OTB, VOT, "
            "ALOV, GOT-10k, LaSOT or MOT folder, projects, or videos beside a groundtruth.txt."
        )
    return _named_apart(list(once.values()))


def folders_in(place: Path, seen: set[Path]) -> Iterator[tuple[Path, layouts.Files]]:
    """A file stands for its own folder alone."""
    folder = place.parent if place.is_file() else place
    if folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    try:
        entries = sorted((e for e in os.scandir(folder) if e.name[0] != "."), key=lambda e: e.name)
    except OSError as error:
        raise BoxtrailError(f"Cannot read {folder}: {error.strerror}.") from error
    yield folder, {entry.name.lower(): Path(entry) for entry in entries}
    for entry in entries:
        if entry.is_dir() and folder == place:
            yield from folders_in(Path(entry), seen)


def nearest_video(labels: Path, videos: list[Path]) -> Path | None:
    """Of the videos with the labels' name, the one that shares most of their path."""
    shared = {video: len(set(video.parts) & set(labels.parts)) for video in videos}
    best = [video for video, count in shared.items() if count == max(shared.values())]
    if len(best) > 1:
        raise BoxtrailError(f"{labels} may belong to {best[0]} or to {best[1]}. Move one away.")
    return best[0] if best else None


def _named_apart(clips: list[Clip]) -> list[Clip]:
    counts: Counter[str] = Counter()
    named = []
    for clip in clips:
        counts[key := clip.name.lower()] += 1
        named.append(replace(clip, name=f"{clip.name}~{counts[key]}") if counts[key] > 1 else clip)
    return named
