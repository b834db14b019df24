"""What a format's writer is given: the boxes to write, on the stored pixel grid."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from pathlib import PurePath
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from boxtrail.document.document import Document
from boxtrail.document.records import Flags, Frames
from boxtrail.document.spans import covered
from boxtrail.document.track import Track
from boxtrail.formats.found import CHECKED
from boxtrail.formats.scene import Scene
from boxtrail.geometry import Box, Boxes

CHUNK = 4096


class Item(NamedTuple):
    frame: int
    box: Box
    origin: int  # in `ORIGINS`
    occluded: bool
    track: Track


class Part(NamedTuple):
    """One track's boxes."""

    track: Track
    frames: Frames
    boxes: Boxes
    origins: NDArray[np.uint8]
    occluded: Flags

    @classmethod
    def of(cls, track: Track, stretch: tuple[float, float]) -> Self:
        entries = track.entries
        origins = np.where(entries.column("checked"), CHECKED, entries.column("source"))
        columns = entries.column("box") / (stretch * 2), origins.astype(np.uint8)
        whole = cls(track, entries.frames, *columns, covered(entries.frames, track.occluded))
        return whole.only(track.labelled)

    def only(self, kept: Flags | slice) -> Self:
        columns = self.frames[kept], self.boxes[kept], self.origins[kept], self.occluded[kept]
        return type(self)(self.track, *columns)


def items_of(parts: Sequence[Part]) -> Iterator[Item]:
    """By frame, and within a frame by track."""
    if not parts:
        return
    columns = [np.concatenate(column) for column in zip(*(p[1:] for p in parts), strict=True)]
    columns.append(np.repeat(range(len(parts)), [len(part.frames) for part in parts]))
    order, tracks = columns[0].argsort(kind="stable"), [part.track for part in parts]
    for start in range(0, len(order), CHUNK):
        chunk = (column[order[start : start + CHUNK]].tolist() for column in columns)
        for frame, box, origin, occluded, at in zip(*chunk, strict=True):
            yield Item(frame, Box._make(box), origin, occluded, tracks[at])


@dataclass(frozen=True)
class Sheet:
    document: Document
    scene: Scene
    parts: Sequence[Part]
    frames: Sequence[int]
    """All that the export covers, with a box or not."""
    every: int = 1
    with_images: bool = False
    lines: Mapping[int, str] = field(default_factory=dict)
    """Rows that were read in this format and are unchanged, to be written back as they were."""

    @cached_property
    def classes(self) -> dict[str, int]:
        """Each label's number, from 0."""
        return {label: number for number, label in enumerate(self.document.labels)}

    @cached_property
    def title(self) -> str:
        return PurePath(self.scene.name).stem if not self.scene.images else self.scene.name

    @cached_property
    def _stems(self) -> list[str]:
        stems = [PurePath(name).stem for name in self.scene.images]
        return stems if len(set(map(str.casefold, stems))) == len(stems) else []

    def stem(self, frame: int) -> str:
        """The name of a frame's image. A video's own name keeps it apart from other videos'."""
        return self._stems[frame] if self._stems else f"{self.title}_frame_{frame:06d}"

    def image_name(self, frame: int) -> str:
        own = self._stems and not self.with_images
        return self.scene.images[frame] if own else f"{self.stem(frame)}.jpg"

    def row(self, frame: int) -> int:
        """For a format of one row a frame: this frame's, from 1."""
        return frame // self.every + 1

    def items(self) -> Iterator[Item]:
        return items_of(self.parts)

    def by_frame(self) -> Iterator[tuple[int, list[Item]]]:
        groups = groupby(self.items(), attrgetter("frame"))
        at, group = next(groups, (None, iter(())))
        for frame in self.frames:
            yield frame, list(group) if frame == at else []
            if frame == at:
                at, group = next(groups, (None, iter(())))

    def rows(self) -> Iterator[Item | None]:
        """For a format of one object and one row a frame."""
        return (items[0] if items else None for _, items in self.by_frame())
