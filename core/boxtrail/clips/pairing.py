"""Pairing a folder of annotation files with a folder of videos, by name."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from boxtrail.clips.finding import folders_in, nearest_video
from boxtrail.clips.layouts import frames_in
from boxtrail.errors import BoxtrailError
from boxtrail.video.base import IMAGE_SUFFIXES, VIDEO_SUFFIXES


class Pairing(NamedTuple):
    pairs: dict[str, tuple[Path, Path]]
    """A video and its annotations, by the latter's path in their folder, without the suffix."""
    failures: dict[str, str]
    unlabelled: int
    """Videos that no file matches."""


def pair_clips(videos: Path, annotations: Path, apart_from: Path) -> Pairing:
    """A .txt file that matches no video is taken for something else, such as a readme."""
    if not videos.exists():
        raise BoxtrailError(f"There is no {videos}. Check the path.")
    by_name, by_folder = _videos(videos)
    pairs: dict[str, tuple[Path, Path]] = {}
    failures: dict[str, str] = {}
    taken: dict[str, Path] = {}
    for _, files in folders_in(annotations, {apart_from.resolve()}):
        for keys in files.values():
            suffix, stem = keys.suffix.lower(), keys.stem.lower()
            found = by_name.get(stem) or by_folder.get(stem, [])
            if not (keys.is_file() and (suffix == ".ann" or (suffix == ".txt" and found))):
                continue
            place = keys.relative_to(annotations)
            name = place.with_suffix("").as_posix()
            try:
                if not (video := nearest_video(keys, found)):
                    raise BoxtrailError(f"No video or folder of images in {videos} has this name.")
                if taken.setdefault(name.lower(), keys) != keys:
                    raise BoxtrailError(
                        f"{taken[name.lower()].name} is for this clip too. Keep one."
                    )
                pairs[name] = video, keys
            except BoxtrailError as error:
                failures[place.as_posix()] = str(error)
    if not (pairs or failures):
        raise BoxtrailError(f"{annotations} has no .ann or .txt file that is named like a video.")
    every = {video for found in by_name.values() for video in found}
    return Pairing(pairs, failures, len(every - {video for video, _ in pairs.values()}))


def _videos(place: Path) -> tuple[dict[str, list[Path]], dict[str, list[Path]]]:
    """By their own names, and by those of folders that hold just one."""
    by_name, by_folder = defaultdict(list), defaultdict(list)
    for folder, files in folders_in(place, set()):
        for path in files.values():
            if path.suffix.lower() in VIDEO_SUFFIXES and path.is_file():
                by_name[path.stem.lower()].append(path)
                by_name[path.name.lower()].append(path)
        if any(path.suffix.lower() in IMAGE_SUFFIXES for path in files.values()):
            by_name[folder.name.lower()].append(folder)
        if only := frames_in(folder, files):
            by_folder[folder.name.lower()].append(only)
    return by_name, by_folder
