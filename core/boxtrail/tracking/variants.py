"""The papers' variants, as changes to a preset."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TypeVar

from boxtrail.errors import BoxtrailError
from boxtrail.tracking.settings import Ablation, BranchOutSettings, CdCnnSettings, Settings, Update

MAX_BRANCHES = 32
Word = TypeVar("Word", bound=StrEnum)


@dataclass(frozen=True)
class Variant:
    """None leaves a setting as the preset has it."""

    update: str | None = None
    branches: tuple[int, int] | None = None
    """Of one layer, and of two."""
    selection: float | None = None
    ablation: str | None = None

    def applied(self, settings: Settings) -> Settings:
        if isinstance(settings, BranchOutSettings):
            self._refuse("CD-CNN", "ablation")
            return self._branchout(settings)
        assert isinstance(settings, CdCnnSettings)
        self._refuse("BranchOut", "update", "branches", "selection")
        return replace(settings, ablation=_word(settings.ablation, self.ablation))

    def _branchout(self, settings: BranchOutSettings) -> BranchOutSettings:
        ensemble = settings.ensemble
        counts = (ensemble.shallow, ensemble.deep) if self.branches is None else self.branches
        whole = len(counts) == 2 and all(isinstance(n, int) and n >= 0 for n in counts)
        if not (whole and 1 <= sum(counts) <= MAX_BRANCHES):
            raise BoxtrailError(
                "Branches are two counts, of one layer and of two, such as 5,5. "
                f"Use 1 to {MAX_BRANCHES} in all."
            )
        selection = settings.selection if self.selection is None else self.selection
        if not 0 < selection <= 1:
            raise BoxtrailError("The selection probability is above 0 and at most 1.")
        return replace(
            settings,
            update=_word(settings.update, self.update),
            selection=selection,
            ensemble=replace(ensemble, shallow=counts[0], deep=counts[1]),
        )

    def _refuse(self, owner: str, *names: str) -> None:
        for name in names:
            if getattr(self, name) is not None:
                raise BoxtrailError(f"Only {owner} has '{name}'. Choose it, or leave that out.")


def _word(default: Word, text: str | None) -> Word:
    words = type(default)
    try:
        return default if text is None else words(text.strip().lower().replace("_", "-"))
    except ValueError:
        kind = words.__name__.lower()
        raise BoxtrailError(f"There is no {kind} '{text}'. Use {', '.join(words)}.") from None


def describe(settings: Settings) -> list[str]:
    """What sets these settings apart from the papers' main trackers, in a few words each."""
    if isinstance(settings, CdCnnSettings):
        return [settings.ablation] * (settings.ablation is not Ablation.NONE)
    assert isinstance(settings, BranchOutSettings)
    usual, ensemble = BranchOutSettings(), settings.ensemble
    counts = ensemble.shallow, ensemble.deep
    notes = {
        str(settings.update): settings.update is not Update.STOCHASTIC,
        "{}+{} branches".format(*counts): counts != (usual.ensemble.shallow, usual.ensemble.deep),
        f"p = {settings.selection:g}": settings.selection != usual.selection,
    }
    return [note for note, applies in notes.items() if applies]
