"""Box features in two steps: encode a window once, then take any number of boxes from it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor

from boxtrail.video import Picture


class Encoded(NamedTuple):
    pixels: Picture  # the window
    values: Tensor  # what `pool` needs of it
    maps: Sequence[Tensor] = ()  # the backbone's own, where it saw the whole window

    @property
    def side(self) -> int:
        return len(self.pixels)


class Projection(NamedTuple):
    """Mixes a map's channels."""

    matrix: Tensor  # [backbone channels, channels]
    offset: Tensor  # [channels]


class Features(ABC):
    projections: list[Projection]
    """One for each map."""
    points: list[int]
    """How many places of each map a box's features list, with all channels at each."""
    heat_side: int
    """A heat map's side in boxes: as fine as is affordable."""

    @property
    def length(self) -> int:
        return sum(n * len(p.offset) for n, p in zip(self.points, self.projections, strict=True))

    def fit(self, scenes: Sequence[Picture], boxes: Sequence[Tensor] = ()) -> list[Encoded]:
        """Encode the first windows, having fitted to them and their true boxes what is needed."""
        return self.encode_all(scenes)

    def encode_all(self, windows: Sequence[Picture]) -> list[Encoded]:
        """Windows of one size."""
        return [self.encode(window) for window in windows]

    @abstractmethod
    def encode(self, window: Picture) -> Encoded: ...

    @abstractmethod
    def pool(self, encoded: Encoded, boxes: Tensor) -> Tensor:
        """Window boxes [N, 4] to features [N, length]."""
