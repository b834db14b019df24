"""What the user is told of an export."""

from collections.abc import Iterator

import numpy as np

from boxtrail.document.document import Document
from boxtrail.document.spans import describe
from boxtrail.document.track import DEFAULT_LABEL, Track
from boxtrail.formats.format import Feature, Format, Holes, Kind
from boxtrail.formats.sheet import Sheet
from boxtrail.wording import counted


def wrote(boxes: list[int], name: str) -> str:
    """`boxes` has the count of each track."""
    objects = sum(map(bool, boxes))
    whose = f" of {objects} objects" * (objects > 1)
    return f"Wrote {counted(sum(boxes), 'box')}{whose} to {name}."


def left_out(document: Document, length: int) -> list[str]:
    """For one object, every frame with no box. For many, those where a box is wanted."""
    tracks = list(document.tracks.values())
    if len(tracks) == 1:
        found = sorted(_gaps(tracks[0], np.arange(length)), key=lambda pair: pair[1][0])
        reasons = [f"{describe(frames)} ({why})" for why, frames in found]
    else:
        owners: dict[str, list[tuple[Track, np.ndarray]]] = {}
        for track in tracks:
            for why, frames in _gaps(track, np.arange(*track.entries.frames[[0, -1]] + (0, 1))):
                owners.setdefault(why, []).append((track, frames))
        owners.pop("outside", None)
        reasons = [
            f"{describe(own[0][1])} of {own[0][0].name}"
            + f" and frames of {counted(len(own) - 1, 'other object')}" * (len(own) > 1)
            + f" ({why})"
            for why, own in owners.items()
        ]
    return [f"Left out: {'; '.join(reasons)}."] if reasons else []


def _gaps(track: Track, frames: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    held, outside = track.entries.frames, track.outside(frames)
    reasons = {
        "outside": frames[outside],
        "no box": frames[~(outside | np.isin(frames, held))],
        "lost": held[track.absent & ~track.drawn],
        "not repaired": held[~(track.absent | track.labelled)],
    }
    return ((why, found) for why, found in reasons.items() if len(found))


def cannot_hold(document: Document, form: Format) -> list[str]:
    """Of what this document has."""
    tracks = document.tracks.values()
    has = {
        Feature.LABELS: any(track.label != DEFAULT_LABEL for track in tracks),
        Feature.IDS: len(tracks) > 1 and form.kind is not Kind.ONE_OBJECT,
        Feature.ATTRIBUTES: any(document.labels[track.label] for track in tracks),
        Feature.OCCLUSION: any(track.occluded for track in tracks),
        Feature.SOURCES: any((track.labelled & ~track.drawn).any() for track in tracks),
        Feature.SHAPES: bool(document.job and document.job.shapes),
    }
    lost = [str(feature) for feature, there in has.items() if there and feature not in form.holds]
    if form.kind is Kind.ONE_OBJECT and form.holes is Holes.ABSENT:
        lost += ["the difference between absent and unlabelled"] * any(map(_has_holes, tracks))
    return [f"{form.title} cannot hold {' or '.join(lost)}."] if lost else []


def _has_holes(track: Track) -> bool:
    frames = np.arange(*track.entries.frames[[0, -1]])
    return any(why != "outside" for why, _ in _gaps(track, frames))


def advice(sheet: Sheet, form: Format) -> list[str]:
    if form.name == "label-studio" and sheet.scene.rate:
        return [f'Set frameRate="{sheet.scene.rate:g}" in Label Studio, which assumes 24.']
    return []
