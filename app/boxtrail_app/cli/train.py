"""`boxtrail train`: learn a tracker's heads offline."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from boxtrail.clips import find_clips
from boxtrail.errors import BoxtrailError
from boxtrail.tracking.registry import TRACKERS, Choice
from boxtrail.training.recipes import MAX_PAIRS, MAX_STEPS, RECIPES
from boxtrail_app.cli.choosing import choosing
from boxtrail_app.cli.terminal import bar, check_output, check_videos, say


@choosing("update", "branches")
def train(
    choice: Choice,
    tracker: Annotated[str, Argument(help=", ".join(TRACKERS))],
    clips: Annotated[list[Path], Argument(help="Data sets' folders, or Boxtrail projects.")],
    output: Annotated[Path, Option("--output", "-o", help="A .safetensors file.")],
    steps: Annotated[int | None, Option(min=1, max=MAX_STEPS, help="Steps of Adam.")] = None,
    pairs: Annotated[
        int | None, Option(min=16, max=MAX_PAIRS, help="Pairs of frames to cut samples from.")
    ] = None,
    machine_boxes: Annotated[
        bool, Option("--machine-boxes", help="Trust projects' tracked boxes as well as keyframes.")
    ] = False,
    force: Annotated[bool, Option("--force", help="Replace an existing output.")] = False,
) -> None:
    """Train heads on labelled clips. The same command resumes a run that was stopped."""
    if choice.heads:
        raise BoxtrailError("Training starts afresh. Give --weights a backbone, not trained heads.")
    recipe = RECIPES[choice.name, choice.tuning]
    recipe = replace(recipe, steps=steps or recipe.steps, pairs=pairs or recipe.pairs)
    found = find_clips(clips, machine_boxes)
    with bar("Downloading the weights") as progress:
        inputs = [choice.backbone_file(progress)]
    check_output(output, inputs + [path for clip in found for path in clip.files], force)
    check_videos(found)
    backbone = choice.backbone()
    from boxtrail.training.trainer import Trainer

    checkpoint = output.with_name(f"{output.name}.checkpoint")
    trainer = Trainer(choice, backbone, recipe, found, checkpoint)
    for purpose, part in (("Training", trainer.training), ("Validating", trainer.validation)):
        boxes, videos = sum(len(c.truth) for c in part), len({c.source for c in part})
        say(f"{purpose} on {boxes} boxes of {len(part)} object(s) in {videos} video(s).")
    if not trainer.validation:
        say("Validation needs a second video. Without it, the last step's heads are kept.")
    try:
        with bar("Cutting samples") as progress:
            trainer.prepare(progress)
        if trainer.loop.step:
            say(f"Resuming from step {trainer.loop.step}.")
        with bar("Training") as progress:
            for check in trainer.run():
                progress(trainer.loop.step / recipe.steps)
                if check:
                    held = (
                        "" if check.validation is None else f", validation {check.validation:.4f}"
                    )
                    say(f"Step {check.step} of {recipe.steps}: loss {check.loss:.4f}{held}")
    except KeyboardInterrupt:
        if checkpoint.exists():
            say(f"Stopped. Run the same command to resume from {checkpoint.name}.")
        raise typer.Exit(130) from None
    trainer.save(output)
    say(f"Wrote the heads of step {trainer.loop.best.step} to {output}. Use them with --weights.")
