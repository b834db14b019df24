"""The inspector's controls, above its figures."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QPainter, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from boxtrail.assist.replay import title_of
from boxtrail.assist.trace import columns
from boxtrail_app.window import theme
from boxtrail_app.window.branches import Line, branch_lines
from boxtrail_app.window.canvas.gestures import View
from boxtrail_app.window.canvas.widget import Canvas
from boxtrail_app.window.inspector import exporting
from boxtrail_app.window.inspector.figures import Figures
from boxtrail_app.window.inspector.inspection import Inspection
from boxtrail_app.window.inspector.overlay import Overlay

CHIPS_ACROSS = 10
IDLE_MS, BUSY_MS = 15, 200


def state_text(inspection: Inspection) -> str:
    differs = inspection.trace.differs_from
    if not inspection.run:
        return "No run has tracked this frame."
    if failure := inspection.failure:
        return failure
    if inspection.replayed is not None:
        return f"Replaying the run up to this frame… {inspection.replayed:.0%}"
    if differs is not None:
        return (
            f"The replay parts from the stored run at frame {differs}: that was made with "
            "another device, thread count or version."
        )
    if inspection.session.runs.request:
        return "Live." if inspection.insight else "This frame is replayed once the run ends."
    return "Thin boxes are the branches' own best."


class Inspector(QWidget):
    def __init__(self, inspection: Inspection, canvas: Canvas) -> None:
        super().__init__()
        self.inspection, self._canvas, self.overlay = inspection, canvas, Overlay()
        self._lines: tuple[Line, ...] = ()
        self.chips: list[QToolButton] = []
        self.runs, self.focus = QComboBox(), QComboBox()
        self.runs.setToolTip("The run to look at. An earlier one shows what a correction replaced.")
        self.focus.setToolTip("The branch for Solo and the heat map")
        self.solo, self.heat = QCheckBox("Solo"), QCheckBox("Heat map")
        self.heat.setToolTip("The score of a box at each place, from the median to the best")
        self.compare, self.export = QPushButton("Compare two runs…"), QPushButton("Export…")
        self.state, self.figures = theme.label(dim=True), Figures(inspection)
        self.state.setWordWrap(True)
        self._grid = QGridLayout()
        self._grid.setSpacing(2)
        self._lay_out()
        self.runs.activated.connect(lambda: inspection.pin(self.runs.currentData()))
        for signal in (self.focus.currentIndexChanged, self.solo.toggled, self.heat.toggled):
            signal.connect(self._restyle)
        self.export.clicked.connect(self._export)
        self.figures.picked.connect(inspection.session.playhead.seek)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._refresh)
        inspection.changed.connect(self._refresh_soon)
        canvas.underlay, canvas.overlay = self._paint_window, self._paint_boxes

    def showEvent(self, event: QShowEvent) -> None:
        self.inspection.activate(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.inspection.activate(False)

    def _lay_out(self) -> None:
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(self.figures)
        layout, views, buttons = QVBoxLayout(self), QHBoxLayout(), QHBoxLayout()
        layout.setContentsMargins(8, 4, 8, 6)
        for combo in (self.runs, self.focus):
            combo.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        for widget in (self.focus, self.solo, self.heat):
            views.addWidget(widget, widget is self.focus)
        buttons.addWidget(self.compare)
        buttons.addWidget(self.export)
        layout.addWidget(self.runs)
        layout.addWidget(self.state)
        layout.addLayout(self._grid)
        layout.addLayout(views)
        layout.addWidget(scroll, 1)
        layout.addLayout(buttons)
        self.setMinimumWidth(330)
        for child in self.findChildren(QWidget):
            child.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The keys stay the window's.

    def _paint_window(self, painter: QPainter, view: View) -> None:
        if insight := self.inspection.insight:
            self.overlay.paint_window(painter, view, insight)

    def _paint_boxes(self, painter: QPainter, view: View) -> None:
        if insight := self.inspection.insight:
            lines = branch_lines(self.inspection.run, len(insight.boxes))
            self.overlay.paint_boxes(painter, view, insight, lines)

    def _refresh_soon(self) -> None:
        if not self._timer.isActive():
            busy = self.inspection.session.runs.request or self.inspection.replayed is not None
            self._timer.start(BUSY_MS if busy else IDLE_MS)

    def _refresh(self) -> None:
        inspection, run = self.inspection, self.inspection.run
        self.state.setText(state_text(inspection))
        if not self.runs.view().isVisible():
            self.runs.clear()
            self.runs.addItem("The run that made this box", None)
            for other in inspection.runs_here():
                self.runs.addItem(f"Run {other.id}: {title_of(other)}", other.id)
            if run and run.id != inspection.pinned:
                self.runs.setItemText(0, f"This frame's run, {run.id}: {title_of(run)}")
            self.runs.setCurrentIndex(max(self.runs.findData(inspection.pinned), 0))
        here = inspection.history(range(inspection.frame, inspection.frame + 1))
        for found in here.values():
            self._list_branches(branch_lines(run, len(found.branch_scores)))
            for chip, line, score in zip(self.chips, self._lines, found.branch_scores, strict=True):
                chip.setToolTip(f"{line.name}: score {score:.2f}. Click to hide or show its box.")
        for control in (self.export, self.focus, self.heat, *self.chips):
            control.setEnabled(bool(here))
        self.solo.setEnabled(bool(here) and self.overlay.focus is not None)
        self.figures.update()
        self._canvas.update()

    def _list_branches(self, lines: tuple[Line, ...]) -> None:
        if lines == self._lines:
            return
        for chip in self.chips:
            chip.hide()
            chip.deleteLater()
        self._lines, self.chips, self.overlay.hidden = lines, [], set()
        self.focus.clear()
        self.focus.addItems(["All branches"] * (len(lines) > 1) + [line.name for line in lines])
        for at, line in enumerate(lines):
            chip = QToolButton()
            chip.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            chip.setText(str(at + 1) if len(lines) > 1 else "Best single candidate")
            chip.setCheckable(True)
            chip.setChecked(True)
            chip.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            chip.setStyleSheet(
                f"QToolButton {{ padding: 1px 0; border: 1px solid {line.colour}; }}"
                f"QToolButton:checked {{ background: {line.colour}; color: black; }}"
            )
            chip.toggled.connect(partial(self._show_branch, at))
            self._grid.addWidget(chip, *divmod(at, CHIPS_ACROSS))
            self.chips.append(chip)

    def _show_branch(self, branch: int, shown: bool) -> None:
        (self.overlay.hidden.discard if shown else self.overlay.hidden.add)(branch)
        self._canvas.update()

    def _restyle(self) -> None:
        at, overlay = self.focus.currentIndex(), self.overlay
        overlay.focus = at - 1 if at > 0 else None
        overlay.solo, overlay.heat = self.solo.isChecked(), self.heat.isChecked()
        self._refresh_soon()

    def _export(self) -> None:
        inspection, session = self.inspection, self.inspection.session

        def rows() -> list[dict[str, object]]:
            history, insights = (
                inspection.history(range(len(session.video))),
                inspection.trace.insights,
            )
            return [{"frame": f, **columns(found, insights.get(f))} for f, found in history.items()]

        figures = [self._canvas, self.figures]
        exporting.ask_export(self, session, "branches", figures, rows, session.notice.emit)
