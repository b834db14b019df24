"""All the work on one video, as a value."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from boxtrail.document.track import DEFAULT_LABEL, Track

MAX_NAME = 200
CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")


class Attribute(NamedTuple):
    name: str
    per_frame: bool = False
    default: str = ""
    choices: tuple[str, ...] = ()
    """With none, any text."""


class Job(NamedTuple):
    """What came with a CVAT job, and goes back with it."""

    numbers: range
    """CVAT's number for each of the job's frames."""
    frames: range
    """The same frames in our video."""
    meta: str  # XML
    shapes: tuple[str, ...] = ()  # XML: all that is not a track of upright boxes


def one_line(text: str) -> str:
    """A label's or an attribute's name, such that every format can hold it."""
    return CONTROL.sub(" ", text).strip()[:MAX_NAME]


def label_name(text: str) -> str:
    return one_line(text) or DEFAULT_LABEL


@dataclass(frozen=True)
class Document:
    tracks: Mapping[int, Track] = field(default_factory=dict)
    """In the order of their ids. None is empty."""
    labels: Mapping[str, tuple[Attribute, ...]] = field(default_factory=dict)
    """Each label's attributes. Exports number the classes in this order."""
    complete: tuple[range, ...] = ()
    """Frames on which every object is labelled."""
    job: Job | None = None

    @property
    def next_id(self) -> int:
        return max(self.tracks, default=0) + 1

    def with_tracks(self, tracks: Iterable[Track]) -> "Document":
        """In place of those with the same ids. A track with no entry is removed."""
        new = {track.id: track for track in tracks}
        kept = {n: track for n, track in sorted({**self.tracks, **new}.items()) if track.entries}
        unknown = {t.label: () for t in new.values() if t.entries and t.label not in self.labels}
        labels = {**self.labels, **unknown} if unknown else self.labels
        return replace(self, tracks=kept, labels=labels)

    def values(self, track: Track, frame: int) -> dict[str, str]:
        """Each attribute of the track's label, as it is on this frame."""
        given = track.values(frame)
        return {each.name: given.get(each.name, each.default) for each in self.labels[track.label]}
