"""The status line: where the playhead is, how a run is doing, and what to do next."""

from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from boxtrail_app.window import theme
from boxtrail_app.window.opening import demo_path
from boxtrail_app.window.session import Session


def advice(session: Session) -> str:
    runs, track, entry = session.runs, session.track, session.entry
    if runs.download is not None:
        return "Downloading the tracker's weights (47 MB, once)…"
    if runs.request and not runs.batch:
        return "Learning the object…" if runs.device else "Loading the tracker…"
    if runs.request and runs.batch:
        frame = runs.batch.last.frame
        repairing = any(leg.far and frame in leg.frames for leg in runs.request.plan.legs)
        watch = "Drag the box if it drifts" if session.following else "T shows the run again"
        return f"{'Repairing drift' if repairing else 'Tracking'}. {watch}. Esc stops."
    if not track.entries:
        target = "the striped fish" if session.path == demo_path() else "the object"
        return f"Drag a box around {target}."
    if track.is_outside(session.playhead.frame):
        return "Draw a box on the frame where the object is back."
    if entry is None:
        return "No box here. Draw one, or press E for the previous keyframe."
    if entry.absent:
        return "Drag the box onto the object, press T to search on, or O if it is gone."
    if track.stale:
        return "Grey boxes await repair. The next run or export repairs them."
    following = session.playhead.frame + 1
    if following < len(session.video) and following not in track.entries:
        return "Press T to track from here."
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
