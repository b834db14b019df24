"""What each format's module declares."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from pathlib import Path

from boxtrail.formats.found import Found
from boxtrail.formats.sheet import Sheet

Files = Iterator[tuple[str, Iterable[str]]]
"""Each file's place in the export's folder, and its text in pieces."""


class Kind(Enum):
    ONE_OBJECT = auto()
    TRACKS = auto()
    DETECTION = auto()
    """A frame that it lists claims to have every object."""


class Holes(Enum):
    """What it means that an object has no box on a frame."""

    EITHER = auto()
    USUALLY_ABSENT = auto()
    ABSENT = auto()
    STATED = auto()
    """The file marks where the object leaves."""


class Feature(StrEnum):
    LABELS = "labels"
    IDS = "object ids"
    ATTRIBUTES = "attributes"
    OCCLUSION = "occlusion"
    SOURCES = "the difference between drawn and machine boxes"
    SHAPES = "the CVAT job's other shapes"


@dataclass(frozen=True)
class Format:
    """Its boxes are on the video's stored pixel grid."""

    name: str
    title: str
    kind: Kind
    holes: Holes
    read: Callable[[Path, Found], None]
    """Is given the main file."""
    write: Callable[[Sheet], Files]
    """The main file comes first."""
    mains: tuple[str, ...]
    """Where in a folder the boxes can be: a file, or a folder of files. It writes the first."""
    image: Callable[[Sheet, int], str]
    """The place of a frame's image in the folder."""
    suffix: str = ""
    """Of the main file, where that is of use by itself."""
    holds: frozenset[Feature] = frozenset()
    prefers_folder: bool = False
    """The main file is written alone only when its suffix is asked for."""
