"""Where two tracks cross, a tracker may have taken one object for the other."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from boxtrail.document.document import Document
from boxtrail.document.entries import PAGE, Entries
from boxtrail.document.records import DRAWN, Records
from boxtrail.document.track import Track
from boxtrail.geometry import ious

CROSSING_IOU = 0.3
CROSSING_DOUBT = 0.15
"""Enough to be listed for review, and to rank below a box that the tracker itself doubts."""


def with_tracks_crossed(document: Document, tracks: Sequence[Track]) -> Document:
    """With these tracks, and with more doubt on both sides where their new boxes cross others."""
    changed = defaultdict(list)
    for track in tracks:
        old = document.tracks[track.id].entries.pages
        for number, page in track.entries.pages.items():
            if page is not old.get(number):
                changed[number].append(track.id)
    document = document.with_tracks(tracks)
    doubted: dict[int, dict[int, Records]] = defaultdict(dict)
    for number, ids in changed.items():
        for owner, page in _doubted_pages(document, number, ids).items():
            doubted[owner][number] = page
    return document.with_tracks(
        replace(track, entries=Entries(track.entries.pages | doubted[track.id]))
        for track in document.tracks.values()
        if track.id in doubted and not track.locked
    )


def _doubted_pages(document: Document, number: int, changed: list[int]) -> dict[int, Records]:
    """By track, its page of this number where that gains doubt."""
    tracks = document.tracks.values()
    pages = {t.id: t.entries.pages[number] for t in tracks if number in t.entries.pages}
    boxes = np.zeros((len(pages), PAGE, 4))
    for row, page in zip(boxes, pages.values(), strict=True):
        row[page["frame"] % PAGE] = page["box"] * ~page["absent"][:, None]
    crossing = np.zeros(boxes.shape[:2], bool)
    for at in map(list(pages).index, changed):
        met = ious(boxes, boxes[at]) >= CROSSING_IOU
        met[at] = False
        crossing |= met
        crossing[at] |= met.any(0)
    found = {}
    for (owner, page), crossed in zip(pages.items(), crossing, strict=True):
        if crossed.any():
            low = ~((page["doubt"] >= CROSSING_DOUBT) | page["checked"] | (page["source"] == DRAWN))
            if (raised := crossed[page["frame"] % PAGE] & low).any():
                found[owner] = page.copy()
                found[owner]["doubt"][raised] = CROSSING_DOUBT
    return found
