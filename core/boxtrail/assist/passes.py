"""Tracking across a gap from both of its ends.

Each pass takes its own half first. Then it goes on into the other's half, to confirm or contest
it. There it reuses the other's feature maps while it can, so the backbone runs once on most frames.
"""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import closing

from boxtrail.assist.follow import Results, sighting
from boxtrail.assist.plan import Leg
from boxtrail.document.entry import Entry
from boxtrail.geometry import iou
from boxtrail.tracking.interface import Tracker
from boxtrail.video import Video
from boxtrail.video.prefetch import prefetched

SAME_OBJECT_IOU = 0.5
CONFIRMED, SOON_CONFIRMED = 20, 3
"""A pass stops once it has agreed with the other on this many frames in a row; soon, if the other
has less doubt than SURE on all that is left."""
SURE = 0.02
KEPT_VIEWS = 32
"""Only those nearest the middle are kept, so that a long gap needs no more memory."""


def agree(one: Entry, other: Entry | None, least: float = SAME_OBJECT_IOU) -> bool:
    if other is None or other.absent or one.absent:
        return False
    return iou(one.box, other.box) >= least


class Pass:
    def __init__(self, tracker: Tracker, leg: Leg, run: int) -> None:
        """`leg` leads from this pass's end to the other."""
        assert leg.far
        self.tracker, self.leg, self._run, self._goal = tracker, leg, run, leg.far
        self._model = f"{tracker.calibration}_pass"
        self.sightings: dict[int, Entry] = {}
        self._views: OrderedDict[int, object] = OrderedDict()

    def own_half(self, video: Video) -> Results:
        with closing(prefetched(video.pixels, self.leg.near_half)) as frames:
            for frame, picture in frames:
                self._steer(frame)
                result = self.tracker.update(picture)
                self.sightings[frame] = sighting(result, self._model, self._run)
                self._views[frame] = self.tracker.view
                if len(self._views) > KEPT_VIEWS:
                    self._views.popitem(last=False)
                yield frame, picture, result

    def other_half(self, video: Video, other: "Pass") -> Iterator[int]:
        """Gives each frame as it is done."""
        agreeing, frames = 0, self.leg.frames[len(self.leg.near_half) :]
        unsure = {frame for frame in frames if (other.sightings[frame].doubt or 0) > SURE}
        for frame in frames:
            unsure.discard(frame)
            self._steer(frame)
            view = other._views.get(frame)
            result = self.tracker.revisit(view) if view else None
            seen = sighting(
                result or self.tracker.update(video.pixels(frame)), self._model, self._run
            )
            self.sightings[frame] = seen
            yield frame
            agreeing = agreeing + 1 if agree(seen, other.sightings[frame]) else 0
            if agreeing >= (CONFIRMED if unsure else SOON_CONFIRMED):
                return

    def _steer(self, frame: int) -> None:
        self.tracker.steer(self._goal, 1 / (abs(self.leg.frames.stop - frame) + 1))
