"""Running a tracker over a labelled clip."""

from collections.abc import Iterator
from contextlib import closing

from boxtrail.clips import Clip
from boxtrail.errors import BoxtrailError, FormatError
from boxtrail.evaluation.overlap import overlap
from boxtrail.formats.regions import FAILED, SKIPPED, STARTED, Region
from boxtrail.tracking.interface import Tracker
from boxtrail.video import Video
from boxtrail.video.prefetch import prefetched

RESTART_AFTER = 5


def run_clip(tracker: Tracker, clip: Clip, video: Video, restarts: bool) -> Iterator[Region]:
    """A region for each frame. With `restarts`, as VOT has it, some are codes."""
    across, down = clip.stretch(video)
    start: int | None = 0
    numbers = range(clip.skipped, clip.skipped + clip.length)
    with closing(prefetched(video.pixels, numbers)) as pictures:
        for frame, (_, picture) in enumerate(pictures):
            true = clip.region(frame)
            if start is None:
                box = tracker.update(picture).box
                found = Region(box.clipped(video.size).scaled(1 / across, 1 / down))
                if restarts and true.box and not overlap(true, found):
                    start, found = frame + RESTART_AFTER, Region(code=FAILED)
                yield found
            elif frame >= start and true.box:
                try:
                    tracker.init(picture, true.box.scaled(across, down))
                except BoxtrailError as error:
                    raise FormatError(f"{clip.labels}, frame {frame}: {error}") from error
                start = None
                yield Region(code=STARTED) if restarts else Region(true.box)
            else:
                yield Region(code=SKIPPED if restarts else None)
