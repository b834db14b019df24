"""What the user is told when a run ends."""

from collections.abc import Sequence

from boxtrail.assist.review import Stretch
from boxtrail_app.window.banner import Tone
from boxtrail_app.window.runs import Outcome


def verdict(outcome: Outcome, stretches: Sequence[Stretch]) -> tuple[list[str], Tone]:
    if error := outcome.ending.error:
        return [error, "The run stopped; the boxes that you see are saved."], Tone.ERROR
    if pause := outcome.pause:
        cures = "Drag the box onto the object, press T to search on, or press O if it is gone."
        return [f"Paused. {pause.reason} at frame {pause.frame}.", cures], Tone.WARNING
    if outcome.filled and not outcome.ending.cancelled:
        doubtful = sum(len(stretch.frames) for stretch in stretches)
        advice = f"Frames to check: {doubtful}. Press ] for the worst."
        return ["Filled.", advice if doubtful else "Nothing is doubtful."], Tone.NEWS
    return [], Tone.WARNING
