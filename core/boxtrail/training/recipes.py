"""How each tracker and preset is trained offline."""

from dataclasses import dataclass

MAX_PAIRS, MAX_STEPS = 40_000, 10_000_000


@dataclass(frozen=True)
class Recipe:
    steps: int
    """Of Adam."""
    pairs: int
    """Pairs of frames to cut samples from; for BranchOut, single frames. Time and memory follow
    this, and not the clips' length."""
    batch: int
    """How many of those a step takes."""
    samples: tuple[int, int]
    """Positives and negatives from each."""
    paired: bool = False
    """Samples follow CD-CNN's protocol, with positives from the next frame too."""
    varied: bool = False
    """Frames are mirrored, recoloured and blurred at random."""
    generated: float = 0.0
    """The share of pairs in which a pasted patch is the object."""
    rate: float = 1e-3
    annealed: bool = False
    """The rate rises over the first steps, and then falls to 0."""
    decay: float = 0.0
    dropout: float = 0.0
    """The share of input features silenced for each pair. A few dozen objects are soon learned by
    heart without it."""
    validation: float = 0.15
    """The share of videos that is held out."""


_CDCNN = Recipe(500, 6000, 16, (4, 12), True, varied=True, generated=0.5, dropout=0.2)
_BRANCHOUT = Recipe(3000, 3000, 8, (4, 12))
REFINER = Recipe(22_000, 9000, 24, (0, 0), rate=2e-3, annealed=True, decay=0.05, dropout=0.1)
"""Its `pairs` are episodes."""
RECIPES = {
    ("cdcnn", "fast"): _CDCNN,
    ("cdcnn", "resnet"): _CDCNN,
    ("cdcnn", "paper"): Recipe(20_000, 600, 4, (2, 8), paired=True),
    ("branchout", "fast"): _BRANCHOUT,
    ("branchout", "draft"): _BRANCHOUT,
    ("branchout", "resnet"): _BRANCHOUT,
    ("branchout", "paper"): Recipe(3000, 1200, 8, (4, 12)),
}
