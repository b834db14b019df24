"""What the user is told when a run ends."""

from collections.abc import Sequence

from boxtrail.assist.review import Stretch
from boxtrail.document.document import Document
from boxtrail_app.window.banner import Tone
from boxtrail_app.window.keys import key
from boxtrail_app.window.runs import Outcome

NAMED = 4


def verdict(outcome: Outcome, document: Document, stretches: Sequence[Stretch]) -> tuple[str, Tone]:
    if error := outcome.ending.error:
        return f"{error} The run stopped; the boxes that you see are saved.", Tone.ERROR
    if pauses := [(document.tracks[n].name, pause) for n, pause in outcome.pauses.items()]:
        (name, first), more = pauses[0], pauses[1:]
        others = ", ".join(f"{name} at {pause.frame}" for name, pause in more[:NAMED])
        return (
            f"Paused{f' for {name}' * (len(document.tracks) > 1)}. "
            f"{first.reason} at frame {first.frame}. Drag the box onto the object, press "
            f"{key('track')} to search on, or press {key('outside')} if it is gone."
            + f" Also paused: {others}{' and more' * (len(more) > NAMED)}."
            * bool(more)
        ), Tone.WARNING
    if outcome.filled and not outcome.ending.cancelled:
        doubtful = sum(len(stretch.frames) for stretch in stretches)
        advice = f"Frames to check: {doubtful}. Press {key('next_doubt')} for the worst."
        return f"Filled. {advice if doubtful else 'Nothing is doubtful.'}", Tone.NEWS
    return "", Tone.NEWS
