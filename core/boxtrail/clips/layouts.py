"""Reading one folder of each data set. Files are given by their names in lower case."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from boxtrail.clips.clip import Clip
from boxtrail.document.locate import read_copy, video_of
from boxtrail.formats import alov, mot
from boxtrail.formats.disk import read_text
from boxtrail.formats.found import counted_frame
from boxtrail.formats.regions import ABSENT_AT, flagged_absent, read_flags, read_regions
from boxtrail.formats.rows import read_rows, unique
from boxtrail.formats.scene import MAX_FRAMES
from boxtrail.video.base import IMAGE_SUFFIXES, VIDEO_SUFFIXES

Files = Mapping[str, Path]
OTB_PARTS = {"david": 299, "diving": 0, "football1": 0, "freeman3": 0, "freeman4": 0}
"""OTB labels only a part of these sequences, which starts after this many images."""


def frames_in(folder: Path, files: Files) -> Path | None:
    videos = [path for path in files.values() if path.suffix.lower() in VIDEO_SUFFIXES]
    if images := next((files[name] for name in ("img", "img1", "color") if name in files), None):
        return images
    if len(videos) == 1:
        return videos[0]
    if any(path.suffix.lower() in IMAGE_SUFFIXES for path in files.values()):
        return folder
    return next((video for video in videos if video.stem.lower() == "video"), None)


def row_a_frame(folder: Path, files: Files, labels: Path) -> Clip:
    """OTB, VOT, GOT-10k, LaSOT, and a video beside groundtruth.txt."""
    video = frames_in(folder, files)
    # VOT and GOT-10k count pixels from 0.
    from_one = "_rect" in labels.name.lower() or "img" in files or (video and video.is_file())
    first_pixel = int(bool(from_one or any(n in files for n in ABSENT_AT if n.endswith(".txt"))))
    regions = read_regions(labels, first_pixel)
    hidden = flagged_absent(labels, len(regions))
    shown = {f: region for f, region in enumerate(regions) if f not in hidden}
    truth = {frame: region.box for frame, region in shown.items() if region.box}
    outlines = {frame: region.outline for frame, region in shown.items() if region.outline}
    number = re.search(r"\.(\d+)\.txt$", labels.name.lower())  # OTB's clips of two objects.
    name = folder.name + (f"-{number[1]}" if number else "")
    clip = Clip(name, labels, video, truth, len(regions), first_pixel, outlines=outlines)
    if video and video.is_dir() and "_rect" in labels.name.lower() and name.lower() in OTB_PARTS:
        trimmed = sum(1 for _ in video.iterdir()) < len(regions) + OTB_PARTS[name.lower()]
        clip = replace(clip, skipped=0 if trimmed else OTB_PARTS[name.lower()], whole=False)
    got10k = not files.keys().isdisjoint({*ABSENT_AT, "meta_info.ini"})
    protocol = "vot" if outlines or not (first_pixel or got10k) else "otb"
    return replace(clip, protocol=protocol, attributes=dict(_attributes(files)))


def alov_clip(labels: Path, video: Path | None) -> Clip:
    truth = unique(alov.boxes_in(read_rows(labels, alov.CORNERS)))
    category = labels.parent.name
    attributes = {category: None} if labels.stem.startswith(f"{category}_") else {}
    return Clip(labels.stem, labels, video, truth, protocol="alov", attributes=attributes)


def mot_clips(folder: Path, files: Files, labels: Path) -> Iterator[Clip]:
    tracks = defaultdict(list)
    for line in mot.lines_in(labels):
        frame = counted_frame(line.number, 1, MAX_FRAMES, line.row.place)
        if line.used and line.visibility and line.box.is_sound:
            tracks[line.id].append((line.row, frame, line.box))
    for number, rows in sorted(tracks.items()):
        yield Clip(f"{folder.name}-{number:g}", labels, frames_in(folder, files), unique(rows))


def project_clips(path: Path, machine_boxes: bool) -> Iterator[Clip]:
    video = video_of(path)
    with closing(read_copy(path)) as project:
        tracks, link = project.document.tracks, project.store.link()
    for track in tracks.values():
        drawn = {frame: track.entries[frame].box for frame in track.keyframes}
        name = Path(path.stem).stem + (f"-{track.id}" if len(tracks) > 1 else "")
        truth = track.labels() if machine_boxes else drawn
        yield Clip(name, path, video, truth, fingerprint=link.fingerprint)


def _attributes(files: Files) -> Iterator[tuple[str, frozenset[int] | None]]:
    """Named in a list, or by VOT's file of flags for each."""
    for name, path in files.items():
        if name in ("attrs.txt", "attributes.txt"):
            words = (
                word.replace('"', "").strip() for word in re.split("[,;|\n\t]", read_text(path))
            )
            yield from ((word.upper(), None) for word in words if word)
        elif name.endswith((".tag", ".label")) and name not in (*ABSENT_AT, "cut_by_image.label"):
            flags = read_flags(path) if path.stat().st_size else []
            yield path.stem, frozenset(frame for frame, flag in enumerate(flags) if flag)
