"""Train the box refiner on labelled clips, and write it over the shipped one."""

import argparse
from pathlib import Path

from safetensors.torch import save_file

from boxtrail.tracking.registry import Choice
from boxtrail.tracking.sampling import Sampler
from boxtrail.training.loop import Checkpoint, Loop
from boxtrail.training.recipes import REFINER
from boxtrail.training.refining import Refining
from boxtrail.video.base import no_progress
from boxtrail_resources import refiner_file
from clips import read_set


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="folders of training clips")
    clips = [clip for folder in parser.parse_args().sets for clip in read_set(folder)]
    backbone = (choice := Choice()).backbone()
    sampler = Sampler(backbone.device, choice.seed, choice.settings)
    objective = Refining(backbone, REFINER, sampler)
    objective.prepare(clips, choice.seed, no_progress)
    checkpoint = Checkpoint(Path("refiner.checkpoint"), repr((REFINER, [c.name for c in clips])))
    for check in filter(None, Loop(objective, REFINER, checkpoint).run(None, sampler, choice.seed)):
        print(f"Step {check.step} of {REFINER.steps}: loss {check.loss:.4f}", flush=True)
    halves = {name: weight.cpu().half().contiguous() for name, weight in objective.kept().items()}
    save_file(halves, refiner_file(choice.settings.fit.version), {"backbone": backbone.digest})
    checkpoint.file.unlink()


if __name__ == "__main__":
    main()
