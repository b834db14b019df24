"""The options that choose a tracker, declared once for every command that runs one."""

import inspect
import re
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from boxtrail.tracking.registry import TRACKERS, Choice
from boxtrail.tracking.settings import Ablation, Update
from boxtrail.tracking.variants import Variant

Option = partial(typer.Option, rich_help_panel="The tracker")
Varying = partial(typer.Option, rich_help_panel="The papers' variants")
Command = Callable[..., None]


def _choice(
    tracker: Annotated[str, Option(help=", ".join(TRACKERS))] = Choice.name,
    preset: Annotated[
        str,
        Option(help="fast; draft, BranchOut's quickest; resnet; or paper, the published numbers."),
    ] = "fast",
    device: Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")] = Choice.device,
    seed: Annotated[int, Option(help="The same seed gives the same result.")] = Choice.seed,
    weights: Annotated[
        list[Path] | None,
        Option(help="Trained heads, or a backbone's file or folder. Give it twice for both."),
    ] = None,
    update: Annotated[str | None, Varying(help=f"BranchOut: {', '.join(Update)}.")] = None,
    branches: Annotated[
        str | None, Varying(metavar="A,B", help="BranchOut: of one layer, and of two.")
    ] = None,
    selection: Annotated[
        float | None, Varying(help="BranchOut: the chance that an update trains a branch.")
    ] = None,
    ablation: Annotated[str | None, Varying(help=f"CD-CNN: {', '.join(Ablation)}.")] = None,
) -> Choice:
    counts = None
    if branches is not None:
        found = re.fullmatch(r"\s*(\d{1,9})\s*[,;+ -]\s*(\d{1,9})\s*", branches)
        counts = (int(found[1]), int(found[2])) if found else (0, 0)
    variant = Variant(update, counts, selection, ablation)
    return Choice(tracker, preset, device, seed, variant=variant).using(weights or [])


def choosing(*left_out: str) -> Callable[[Command], Command]:
    """Gives a command these options, and passes it their `choice`."""
    options = inspect.signature(_choice).parameters

    def decorate(command: Command) -> Command:
        own = dict(inspect.signature(command).parameters)
        del own["choice"]
        added = {name: o for name, o in options.items() if name not in (*own, *left_out)}

        @wraps(command)
        def run(**values: Any) -> None:  # noqa: ANN401
            choice = _choice(**{name: values[name] for name in options if name in values})
            command(choice=choice, **{name: values[name] for name in own})

        parameters = own | added
        run.__signature__ = inspect.Signature([*parameters.values()])  # type: ignore[attr-defined]
        run.__annotations__ = {name: each.annotation for name, each in parameters.items()}
        return run

    return decorate
