"""The status line: where the playhead is, how a run is doing, and what to do next."""

from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from boxtrail.assist.review import DOUBTFUL, open_doubt
from boxtrail.document.track import Track
from boxtrail_app.window import theme
from boxtrail_app.window.opening import demo_path
from boxtrail_app.window.session import Session


def _beside_empty_gap(track: Track, frame: int) -> bool:
    first, last = track.next_anchor(frame, -1), track.next_anchor(frame - 1, 1)
    if first is None or last is None or track.entries[first].absent or track.entries[last].absent:
        return False
    return last - 1 not in track.entries


def advice(session: Session) -> str:
    runs, track, entry = session.runs, session.track, session.entry
    if runs.download is not None:
        return "Downloading the tracker's weights (47 MB, once)…"
    if runs.request and not runs.batch:
        return "Learning the object…" if runs.device else "Loading the tracker…"
    if runs.request and runs.batch:
        if runs.request.plan.filling or not runs.batch.last.entries:
            work = "Filling the gaps" if runs.request.plan.filling else "Refilling"
            return f"{work}. You can go on working. Esc stops."
        watch = "Drag the box if it drifts" if session.following else "T shows the run again"
        return f"Tracking. {watch}. Esc stops."
    if not track.entries:
        target = "the striped fish" if session.path == demo_path() else "the object"
        return f"Drag a box around {target}."
    if track.is_outside(session.playhead.frame):
        return "Draw a box on the frame where the object is back."
    if _beside_empty_gap(track, session.playhead.frame) and not track.stale:
        return "Press G to fill between the keyframes, or draw more of them first."
    if entry is None:
        return "No box here. Draw one, and G fills the gap. E goes to the previous keyframe."
    if entry.absent:
        return "Drag the box onto the object, press T to search on, or O if it is gone."
    if track.stale:
        return "Grey boxes await repair. The next run or export repairs them."
    if open_doubt(entry) >= DOUBTFUL:
        return "This box is doubtful. Drag it if it is off, or press Enter to accept the stretch."
    following = session.playhead.frame + 1
    if following < len(session.video) and following not in track.entries:
        return "Press T to track from here, or draw the object some 30 frames on."
    if session.stretches:
        return "Press ] for the most doubtful frame. Ctrl+E exports. All is saved."
    return "Space plays. Drag a box that is off to correct it. Ctrl+E exports. All is saved."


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
        self._bar.setValue(round((share or 0) * self._bar.maximum()))

    def show_session(self, session: Session) -> None:
        runs, frame = session.runs, session.playhead.frame
        minutes, seconds = divmod(frame / session.video.rate, 60)
        facts = [f"Frame {frame} / {len(session.video) - 1}", f"{minutes:.0f}:{seconds:05.2f}"]
        share = runs.download
        if runs.request and share is None:
            share = runs.batch.frames / runs.request.frames if runs.batch else 0.0
        if runs.batch and runs.batch.rate:
            facts.append(f"{runs.batch.rate:.0f} fps")
        if runs.device:
            facts.append(runs.device)
        self.show_work(advice(session), share, "  ·  ".join(facts))
