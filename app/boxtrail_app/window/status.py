"""The status line: where the playhead is, how a run is doing, and what to do next."""

from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from boxtrail.assist.review import DOUBTFUL, open_doubt
from boxtrail.document.spans import describe
from boxtrail.document.track import Track
from boxtrail.wording import counted
from boxtrail_app.window import theme
from boxtrail_app.window.keys import key
from boxtrail_app.window.opening import demo_path
from boxtrail_app.window.session import Session


def _beside_empty_gap(track: Track, frame: int) -> bool:
    first, last = track.next_anchor(frame, -1), track.next_anchor(frame - 1, 1)
    if first is None or last is None or track.entries[first].absent or track.entries[last].absent:
        return False
    return last - 1 not in track.entries


def _of_run(session: Session) -> str:
    runs, stops = session.runs, f"{key('stop')} stops."
    assert runs.request
    if not runs.batch:
        return "Learning the object…" if runs.device else "Loading the tracker…"
    whom = f" {len(runs.left)} objects" * (len(runs.left) > 1)
    paused = f" Paused: {counted(len(runs.pauses), 'object')}." * bool(runs.pauses)
    if runs.request.filling or not runs.batch.reports[-1].step.entries:
        work = "Filling" if runs.request.filling else "Refilling"
        return f"{work}{whom}.{paused} You can go on working. {stops}"
    watch = (
        "Drag a box if it drifts" if session.following else f"{key('track')} shows the run again"
    )
    return f"Tracking{whom}.{paused} {watch}. {stops}"


def advice(session: Session, drawing: str) -> str:
    track, entry, frame = session.track, session.entry, session.playhead.frame
    if session.runs.download is not None:
        return "Downloading the tracker's weights, once…"
    if drawing:
        return f"Drag a box around {'the new object' if drawing == 'new' else track.name}."
    if session.runs.request:
        return _of_run(session)
    if session.span:
        return (
            f"Selected {describe(session.span)}: {key('erase')} deletes, {key('occluded')} marks "
            f"occluded, {key('complete')} marks complete, {key('stop')} deselects."
        )
    if not track.entries and session.document.tracks:
        return "Click an object to select it, or drag a box around a new one."
    if not track.entries:
        target = "the striped fish" if session.path == demo_path() else "the object"
        return f"Drag a box around {target}."
    if track.locked:
        return f"{track.name} is locked. {key('lock')} unlocks it, and {key('new')} adds an object."
    if track.is_outside(frame):
        return f"Draw a box where {track.name} is back, or press {key('new')} for a new object."
    if _beside_empty_gap(track, frame) and not track.stale:
        everyone = f" {key('fill_objects')} fills all objects." * (len(session.document.tracks) > 1)
        return f"Press {key('fill')} to fill between the keyframes, or draw more first.{everyone}"
    if entry is None:
        return (
            f"Draw {track.name} here, and {key('fill')} fills the gap. {key('new')} adds an object."
        )
    if entry.absent:
        return (
            f"Drag the box onto the object, press {key('track')} to search on, "
            f"or {key('outside')} if it is gone."
        )
    if track.stale:
        return "Grey boxes await repair. The next run or export repairs them."
    if open_doubt(entry) >= DOUBTFUL:
        return (
            f"This box is doubtful. Drag it if it is off, or {key('accept')} accepts the stretch."
        )
    if frame + 1 < session.length and frame + 1 not in track.entries:
        return (
            f"Press {key('track')} to track from here, or draw it some 30 frames on. "
            f"{key('new')} adds an object."
        )
    done = f"{key('export')} exports. All is saved."
    if session.stretches:
        return f"Press {key('next_doubt')} for the most doubtful frame. {done}"
    return f"{key('play')} plays. Drag a box that is off to correct it. {done}"


class StatusLine(QStatusBar):
    def __init__(self) -> None:
        super().__init__(sizeGripEnabled=False)
        self.advice, self._facts = theme.label(), theme.label(dim=True)
        self.advice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._bar = QProgressBar(maximum=200, textVisible=False)
        self._bar.setFixedSize(140, 8)
        self.setContentsMargins(8, 0, 8, 0)
        self.addWidget(self.advice, 1)
        self.addPermanentWidget(self._bar)
        self.addPermanentWidget(self._facts)

    def show_work(self, text: str, share: float | None, facts: str = "") -> None:
        self.advice.setText(text)
        self._facts.setText(facts)
        self._bar.setVisible(share is not None)
        # A bar repaints at once, and with it all of the window that awaits a repaint.
        self._bar.setUpdatesEnabled(False)
        self._bar.setValue(round((share or 0) * self._bar.maximum()))
        self._bar.setUpdatesEnabled(True)

    def show_stoppable(self, text: str, share: float) -> None:
        self.show_work(f"{text} {key('stop')} cancels.", share)

    def show_session(self, session: Session, drawing: str) -> None:
        runs, frame = session.runs, session.playhead.frame
        if session.transfers.doing:
            self.show_stoppable(session.transfers.doing, session.transfers.share)
            return
        minutes, seconds = divmod(frame / session.video.rate, 60)
        facts = [f"Frame {frame} / {len(session.video) - 1}", f"{minutes:.0f}:{seconds:05.2f}"]
        if session.playhead.speed != 1:
            facts.append(f"speed {session.playhead.speed:g}×")
        share = runs.download
        if runs.request and share is None:
            share = runs.batch.share if runs.batch else 0.0
        if runs.batch and runs.batch.rate:
            facts.append(f"{runs.batch.rate:.0f} fps")
        if runs.device:
            facts.append(runs.device)
        self.show_work(advice(session, drawing), share, "  ·  ".join(facts))
