"""What a format's reader finds in its files, before any of it is checked."""

import unicodedata
from array import array
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from boxtrail.document.document import Attribute, Job, label_name, one_line
from boxtrail.document.records import DRAWN, INTERPOLATED, SOURCES
from boxtrail.document.track import DEFAULT_LABEL
from boxtrail.errors import FormatError
from boxtrail.formats.questions import Answers
from boxtrail.formats.scene import MAX_FRAMES, Scene
from boxtrail.geometry import Size

MAX_BOXES, MAX_OBJECTS = 5_000_000, 50_000
ORIGINS = (*map(str, SOURCES), "checked")
"""Where a box came from: the sources of an entry, and a machine box that was checked."""
CHECKED = len(SOURCES)
Place = tuple[str, int]
"""A file and a line. Where lines mean nothing, the text names an item and the line is 0."""


def error_at(place: Place, message: str) -> FormatError:
    file, line = place
    return FormatError(f"{file}, line {line}: {message}" if line else f"{file}: {message}")


def origin_named(word: object, drawn: bool = True) -> int:
    """By the word that our own exports add, or else by what the format says."""
    return ORIGINS.index(word) if word in ORIGINS else DRAWN if drawn else INTERPOLATED


@dataclass(eq=False)
class Thing:
    """An object or, if `nameless`, all the boxes of one label that have no id."""

    index: int
    label: str
    id: int | None = None
    nameless: bool = False
    leaves: list[int] = field(default_factory=list)
    """The frames from which it is outside."""
    steps: dict[str, list[tuple[int, str]]] = field(default_factory=dict)
    carried: Mapping[str, str] = field(default_factory=dict)

    def describe(self, frame: int, values: Mapping[str, str]) -> None:
        """Its attributes, frame after frame."""
        for name, value in values.items():
            steps = self.steps.setdefault(one_line(name), [])
            if not steps or steps[-1][1] != value:
                steps.append((frame, value))


class Found:
    """The boxes are columns, in the order of the file, so that a million of them stay small."""

    def __init__(self, name: str, scene: Scene, answers: Answers, every: int = 1) -> None:
        self.name, self.scene, self.answers = name, scene, answers
        self.every = every
        """The file is known to hold every so many frames."""
        self.things: dict[Hashable, Thing] = {}
        self.labels: dict[str, dict[str, Attribute]] = {}
        self.frames, self.owners, self.boxes = array("q"), array("q"), array("d")
        self.origins, self.occluded = array("B"), array("B")
        self.places: list[Place] = []
        self.lines: dict[int, str] = {}
        """For a format of one object: each frame's row with its own digits."""
        self.listed: list[int] | None = None
        """For a detection format: the frames that it covers."""
        self.consecutive = True
        """The frames are those of a video, and not unrelated images."""
        self.job: Job | None = None
        self.remarks: list[str] = []
        self.skipped: Counter[str] = Counter()

    @property
    def limit(self) -> int:
        return self.scene.length or MAX_FRAMES

    def label(self, text: str) -> str:
        self.labels.setdefault(name := label_name(text), {})
        return name

    def thing(self, key: Hashable = 1, label: str = DEFAULT_LABEL) -> Thing:
        """A key that is a whole number is its id."""
        if key not in self.things:
            if len(self.things) == MAX_OBJECTS:
                raise FormatError(f"{self.name} has over {MAX_OBJECTS:,} objects. Split it.")
            number = key if isinstance(key, int) else None
            self.things[key] = Thing(len(self.things), self.label(label), number)
        return self.things[key]

    def nameless(self, label: str) -> Thing:
        label = unicodedata.normalize("NFC", label)  # Each image's file may spell it its own way.
        thing = self.thing(("any", label), label)
        thing.nameless = True
        return thing

    def add(
        self,
        thing: Thing,
        frame: int,
        box: Iterable[float],
        place: Place,
        origin: int = DRAWN,
        occluded: bool = False,
    ) -> None:
        if len(self.places) == MAX_BOXES:
            raise FormatError(f"{self.name} has over {MAX_BOXES:,} boxes. Split it.")
        self.boxes.extend(box)
        self.frames.append(frame)
        self.owners.append(thing.index)
        self.origins.append(origin)
        self.occluded.append(occluded)
        self.places.append(place)

    def frame(self, number: float, first: int, place: Place) -> int:
        """Ours for a frame number of a file that counts from `first`."""
        return counted_frame(number, first, self.limit, place)

    def states(
        self, length: int | None = None, size: Size | None = None, rate: float | None = None
    ) -> None:
        """What the file says of its video. It must fit the one at hand, if there is one."""
        scene = self.scene
        if length and not 0 < length <= MAX_FRAMES:
            raise FormatError(f"{self.name} is for {length} frames. The most is {MAX_FRAMES:,}.")
        size = size if size and min(size) > 0 else None
        if not scene.at_hand:
            known = scene.length or length, scene.size or size, scene.rate or rate
            self.scene = replace(scene, length=known[0], size=known[1], rate=known[2])
        elif size and scene.size and size != scene.size:
            raise FormatError(
                f"{self.name} is for pictures of {size.width}×{size.height}, but {scene.name} is "
                f"{scene.size.width}×{scene.size.height}. Is it another's?"
            )
        elif length and length != scene.length:
            self.remarks.append(f"It is for {length} frames, and {scene.name} has {scene.length}.")


def counted_frame(number: float, first: int, length: int, place: Place) -> int:
    if number % 1 or number < first:
        counting = ", ".join(str(first + more) for more in range(3))
        raise error_at(place, f"Its frames count {counting}, so there is no frame {number:g}.")
    if number - first >= length:
        message = f"Frame {number:.0f} is past the video's {length} frames. Is it another's?"
        raise error_at(place, message)
    return int(number) - first
