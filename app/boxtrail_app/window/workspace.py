"""The views of one open video."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from boxtrail_app.window.canvas import Canvas
from boxtrail_app.window.inspector.compare_dialog import CompareDialog
from boxtrail_app.window.inspector.inspection import Inspection
from boxtrail_app.window.inspector.panel import Inspector
from boxtrail_app.window.review.sheet import ContactSheet
from boxtrail_app.window.scores import ScorePlot
from boxtrail_app.window.session import Session
from boxtrail_app.window.timeline import Timeline


class Workspace(QSplitter):
    def __init__(self, session: Session) -> None:
        super().__init__(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        self.session = session
        self.canvas, self.timeline, self.plot = (
            Canvas(session),
            Timeline(session),
            ScorePlot(session),
        )
        self.inspector = Inspector(Inspection(session), self.canvas)
        """The main window docks it."""
        self.inspector.compare.clicked.connect(self.compare)
        self.plot.paged.connect(self.timeline.mark_plotted)
        lower = QWidget()
        layout = QVBoxLayout(lower)
        layout.setContentsMargins(0, 2, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.timeline)
        layout.addWidget(self.plot, 1)
        layout.addWidget(self.plot.legend)
        self.addWidget(self.canvas)
        self.addWidget(lower)
        self.setStretchFactor(0, 1)
        self.setSizes([1000, 180])

    def compare(self) -> None:
        shown = [dialog for dialog in self.findChildren(CompareDialog) if dialog.isVisible()]
        dialog = shown[0] if shown else CompareDialog(self, self.session)
        if not shown:
            comparison, inspection = dialog.comparison, self.inspector.inspection
            comparison.changed.connect(lambda: inspection.hold(comparison.running))
        dialog.show()
        dialog.activateWindow()

    def show_sheet(self) -> None:
        (self.findChild(ContactSheet) or ContactSheet(self, self.session)).present()

    def close_session(self) -> None:
        self.inspector.hide()
        self.inspector.inspection.close()
        self.session.close()
        for part in (self.inspector, self, self.session):
            part.deleteLater()

    def stop(self) -> None:
        """Esc ends whatever is going on, the nearest thing first."""
        playhead = self.session.playhead
        if playhead.held or self.canvas.drawing:
            self.canvas.cancel()
        elif playhead.playing:
            playhead.toggle_playing()
        else:
            self.session.runs.stop()
