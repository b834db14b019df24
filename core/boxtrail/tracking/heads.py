"""The tensors of a file that `boxtrail train` wrote."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save
from torch import Tensor

from boxtrail.files import replacing
from boxtrail.tracking.backbone import Backbone
from boxtrail.tracking.centroid import NAMES
from boxtrail.tracking.features import Projection
from boxtrail.tracking.settings import CdCnnSettings, Settings
from boxtrail.tracking.trained import KEY, About
from boxtrail.tracking.weights import digest_of


@dataclass(frozen=True)
class Heads:
    tensors: Mapping[str, Tensor]
    digest: str

    @classmethod
    def load(cls, file: Path, backbone: Backbone, settings: Settings) -> Self:
        """Raises ValueError or LookupError unless every tensor is there and sound."""
        tensors = {n: t.to(backbone.device, torch.float32) for n, t in load_file(file).items()}
        heads = cls(tensors, digest_of(file))
        if not (heads.projections and all(t.isfinite().all() for t in tensors.values())):
            raise ValueError
        if isinstance(settings, CdCnnSettings):
            shapes = [len(tensors[name]) for name in NAMES[::2]]
            if shapes != [*settings.widths, 1]:
                raise ValueError
        return heads

    @property
    def projections(self) -> list[Projection]:
        levels = range(sum(name.endswith(".matrix") for name in self.tensors))
        return [
            Projection(*(self.tensors[f"map{level}.{part}"] for part in Projection._fields))
            for level in levels
        ]

    def __deepcopy__(self, memo: object) -> Self:
        return self


def save_heads(
    file: Path, about: About, projections: Sequence[Projection], layers: Mapping[str, Tensor]
) -> None:
    """In float16, which halves the file and is finer than the bfloat16 that they run in."""
    tensors = dict(layers)
    for level, projection in enumerate(projections):
        tensors |= {f"map{level}.{part}": value for part, value in projection._asdict().items()}
    halves = {name: t.detach().to("cpu", torch.float16).contiguous() for name, t in tensors.items()}
    with replacing(file) as draft:
        draft.write_bytes(save(halves, {KEY: json.dumps(asdict(about))}))
