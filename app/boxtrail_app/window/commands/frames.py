"""Going to frames, selecting them, and marking them as complete."""

from dataclasses import replace

from boxtrail.document.spans import describe, switched, without
from boxtrail.errors import BoxtrailError
from boxtrail_app.window.banner import Tone
from boxtrail_app.window.keys import key
from boxtrail_app.window.session import Session, command


def visit_mark(session: Session, direction: int) -> None:
    if (mark := session.track.next_mark(session.playhead.wanted, direction)) is not None:
        session.playhead.seek(mark)


def select_to_here(session: Session) -> None:
    """Begin a selection on this frame, or move its nearer end here."""
    frame, span = session.playhead.wanted, session.span
    other = max(span[0], span[-1], key=lambda end: abs(end - frame)) if span else frame
    session.select_span(range(min(frame, other), max(frame, other) + 1))


@command
def toggle_complete(session: Session) -> None:
    """Mark the selected frames, or unmark them if they all are."""
    document, span = session.document, session.span
    if not span:
        raise BoxtrailError(
            f"Select frames first: Shift+drag the timeline, or press {key('select')} at each end."
        )
    missing = [span]
    for complete in document.complete:
        missing = list(without(missing, complete))
    name = "Mark complete" if missing else "Unmark complete"
    session.edit(name, replace(document, complete=switched(document.complete, span, bool(missing))))
    session.select_span(range(0))
    if missing:
        told = f"Marked {describe(span)} as complete. YOLO, COCO and VOC keep to such frames."
        session.notice.emit(told, Tone.NEWS)
