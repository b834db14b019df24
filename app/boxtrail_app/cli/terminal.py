"""What all commands say and check."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from boxtrail.clips import Clip
from boxtrail.errors import BoxtrailError
from boxtrail.files import refuse_foreign, refuse_inputs
from boxtrail.tracking.interface import Tracker
from boxtrail.tracking.registry import Choice
from boxtrail.video import Video, open_video
from boxtrail.video.base import Progress


def say(message: str) -> None:
    print(message, file=sys.stderr)


@contextmanager
def bar(title: str) -> Iterator[Progress]:
    """A progress bar that appears with the first report and goes when the work ends."""
    from rich.console import Console
    from rich.progress import Progress as Bars

    console = Console(stderr=True)
    bars = Bars(
        console=console, transient=True, refresh_per_second=4, disable=not console.is_terminal
    )
    task = bars.add_task(title, total=1, visible=False)
    with bars:
        yield lambda share: bars.update(task, completed=share, visible=True)


def load(choice: Choice) -> Tracker:
    with bar("Downloading the weights") as progress:
        return choice.load(progress)


def opened(path: Path) -> Video:
    with bar("Reading the video") as progress:
        video = open_video(path, progress)
    if video.damage:
        say(video.damage)
    return video


def check_output(output: Path, inputs: Iterable[Path], force: bool, folder: bool = False) -> None:
    """Before the work, so that none is done in vain."""
    if output.is_dir() and not folder:
        raise BoxtrailError(f"{output} is a folder. Give a file name.")
    refuse_inputs(output, inputs)
    if folder:
        refuse_foreign(output)
    if not force and (any(output.iterdir()) if output.is_dir() else output.exists()):
        raise BoxtrailError(f"{output} exists. Add --force to replace it.")
    if not (output.parent.is_dir() and os.access(output.parent, os.W_OK)):
        raise BoxtrailError(f"{output.parent} is not a folder that you can write to.")


def check_videos(clips: Iterable[Clip]) -> None:
    """So that a bad clip stops the work at its start, and not an hour into it."""
    longest = {clip.labels: clip for clip in sorted(clips, key=lambda clip: clip.length)}
    with bar("Checking the clips") as progress:
        for done, clip in enumerate(longest.values()):
            clip.open().close()
            progress(done / len(longest))
