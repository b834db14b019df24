"""The views of one open video."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QSplitter, QToolButton, QVBoxLayout, QWidget

from boxtrail_app.window.canvas.widget import Canvas
from boxtrail_app.window.inspector.compare_dialog import CompareDialog
from boxtrail_app.window.inspector.inspection import Inspection
from boxtrail_app.window.inspector.panel import Inspector
from boxtrail_app.window.objects.closeup import CloseUp
from boxtrail_app.window.objects.panel import ObjectPanel
from boxtrail_app.window.review.sheet import ContactSheet
from boxtrail_app.window.session import Session
from boxtrail_app.window.timeline.axis import FrameAxis
from boxtrail_app.window.timeline.scores import ScorePlot
from boxtrail_app.window.timeline.widget import Timeline

TIMELINE, PLOT = 113, 104
"""Heights, until the user drags them."""


class Workspace(QSplitter):
    def __init__(self, session: Session, object_tools: list[QToolButton]) -> None:
        super().__init__(Qt.Orientation.Vertical, handleWidth=1, childrenCollapsible=False)
        self.session = session
        self.axis: FrameAxis = FrameAxis(session.playhead, self)
        self.canvas = Canvas(session)
        self.timeline, self.plot = Timeline(session, self.axis), ScorePlot(session, self.axis)
        # The main window docks these three.
        self.objects: ObjectPanel = ObjectPanel(session, object_tools)
        self.closeup = CloseUp(session)
        self.inspector = Inspector(Inspection(session), self.canvas)
        self.objects.details.done.connect(self.canvas.setFocus)
        self.inspector.compare.clicked.connect(self.compare)
        lower = QWidget()
        self._lower = layout = QVBoxLayout(lower)
        layout.setContentsMargins(0, 2, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.plot, 1)
        layout.addWidget(self.plot.legend)
        for widget in (self.canvas, self.timeline, lower):
            self.addWidget(widget)
        self.setStretchFactor(0, 1)
        self.setCollapsible(2, True)
        self._fitted = 0
        session.edited.connect(self.fit_lanes)

    def take_sizes(self, saved: QByteArray) -> None:
        """Those that the user last had, or else the usual ones."""
        if not self.restoreState(saved):
            self.setSizes([max(self.height() - TIMELINE - PLOT, 400), TIMELINE, PLOT])
        self._fitted = 0
        self.fit_lanes()

    def fit_lanes(self) -> None:
        """The plot has the room that the lanes do not need, so the picture never shifts."""
        (picture, lanes, plot), needed = self.sizes(), self.timeline.full_height
        if plot and needed != self._fitted:
            self._fitted, height = needed, min(needed, max(lanes, lanes + plot - PLOT))
            self.setSizes([picture, height, lanes + plot - height])

    def make_room(self, height: int) -> None:
        """For the banner, which takes the legend's place and as much of the plot's as it needs."""
        spare = self.sizes()[-1] - self.plot.minimumHeight() - 2
        self.plot.legend.setVisible(not height)
        self._lower.setContentsMargins(0, 2, 0, max(min(height, spare), 0))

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
        for part in (self.inspector, self.objects, self.closeup, self, self.session):
            part.deleteLater()

    def stop(self) -> None:
        """Esc ends whatever is going on, the nearest thing first."""
        session, playhead = self.session, self.session.playhead
        if playhead.held or self.canvas.drawing:
            self.canvas.cancel()
        elif playhead.playing:
            playhead.toggle_playing()
        elif session.transfers.busy:
            session.transfers.cancel()
        elif session.runs.request:
            session.runs.stop()
        else:
            session.select_span(range(0))
