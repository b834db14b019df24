"""The window that shows a comparison."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QKeySequence, QPainter, QPaintEvent, QPen, QShortcut
from PySide6.QtWidgets import QComboBox, QDialog, QGridLayout, QHBoxLayout, QPushButton, QWidget

from boxtrail.errors import BoxtrailError
from boxtrail.geometry import Box, iou
from boxtrail.tracking.registry import Choice
from boxtrail.tracking.settings import Update
from boxtrail.tracking.variants import Variant
from boxtrail_app.window import keys, theme
from boxtrail_app.window.canvas import painting
from boxtrail_app.window.canvas.gestures import View
from boxtrail_app.window.inspector import exporting
from boxtrail_app.window.inspector.comparison import Comparison
from boxtrail_app.window.pictures import paint_picture, screen_image
from boxtrail_app.window.plots import FramePlot, set_points
from boxtrail_app.window.session import Session
from boxtrail_app.window.settings_dialog import SettingsDialog

COLOURS = theme.SHALLOW_BRANCHES[0], theme.DEEP_BRANCHES[0]
REFRESH_MS = 200
HINT = "Both run from the keyframe at or before the playhead. Your boxes do not change."


class Pane(QWidget):
    """The picture with one side's box, and the track's own as a dashed line."""

    def __init__(self, comparison: Comparison, side: int) -> None:
        super().__init__()
        self._comparison, self._side = comparison, side
        self.setMinimumSize(240, 160)
        comparison.session.playhead.shown.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        session, side = self._comparison.session, self._side
        view = View.fitting(session.video.size, self.width(), self.height())
        image = screen_image(session.playhead.picture, view.zoom * self.devicePixelRatioF())
        with QPainter(self) as painter:
            paint_picture(painter, image, view.to_screen(Box(0, 0, *session.video.size)))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if (entry := session.entry) and not entry.absent:
                painter.setPen(QPen(QColor(theme.DARK.text), 1, Qt.PenStyle.DashLine))
                painter.drawRect(QRectF(*view.to_screen(entry.box)))
            if pair := self._comparison.pairs.get(session.playhead.frame):
                box, caption = view.to_screen(pair[side].box), f"{pair[side].confidence:.2f}"
                painter.setPen(QPen(QColor(COLOURS[side]), 2))
                painter.drawRect(QRectF(*box))
                painting.paint_tag(painter, box.x, box.y - 3, (caption, COLOURS[side]))


class CompareDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle("Compare two runs")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.comparison = comparison = Comparison(session, self)
        now = session.runs.choice
        plain = Choice(device=now.device, seed=now.seed, weights=now.weights)
        offers = [now, *(replace(plain, variant=Variant(update)) for update in Update)]
        offers.append(replace(plain, name="cdcnn"))
        self.pickers, self._summaries = [QComboBox(), QComboBox()], []
        self._shown, self._plot = QWidget(), FramePlot()
        grid = QGridLayout(self._shown)
        grid.setContentsMargins(0, 0, 0, 0)
        for side, picker in enumerate(self.pickers):
            for title, choice in {offer.title: offer for offer in offers}.items():
                picker.addItem(title, choice)
            picker.setCurrentIndex(side)
            picker.currentIndexChanged.connect(comparison.clear)
            name, change = theme.label("AB"[side]), QPushButton("Settings…", autoDefault=False)
            name.setStyleSheet(f"color: {COLOURS[side]}; font-weight: bold")
            change.clicked.connect(partial(self._change, picker))
            head = QHBoxLayout()
            for widget in (name, picker, change):
                head.addWidget(widget, widget is picker)
            self._summaries.append(theme.label(dim=True))
            self._summaries[-1].setMinimumWidth(1)
            grid.addLayout(head, 0, side)
            grid.addWidget(Pane(comparison, side), 1, side)
            grid.addWidget(self._summaries[-1], 2, side)
            grid.setColumnStretch(side, 1)
        self._add_plot(grid)
        self.state, self.run, self.export = theme.label(), QPushButton(), QPushButton("Export…")
        self.state.setWordWrap(True)
        self.run.setDefault(True)
        self.run.clicked.connect(self._run_or_stop)
        self.export.clicked.connect(self._export)
        layout = QGridLayout(self)
        layout.addWidget(self._shown, 0, 0, 1, 3)
        for column, control in enumerate((self.state, self.export, self.run)):
            layout.addWidget(control, 1, column)
        layout.setColumnStretch(0, 1)
        layout.setRowStretch(0, 1)
        for action, frames in (("previous", -1), ("next", 1)):
            for key in keys.IN_USE[action]:
                QShortcut(QKeySequence(key), self, partial(session.playhead.step, frames))
        self._timer = QTimer(self, singleShot=True, interval=REFRESH_MS)
        self._timer.timeout.connect(self._refresh)
        comparison.changed.connect(self._refresh_soon)
        session.playhead.shown.connect(self._move_marker)
        self.finished.connect(comparison.close)
        self.resize(parent.window().size() * 0.85)
        self._refresh()

    def _add_plot(self, grid: QGridLayout) -> None:
        plot = self._plot
        self._scores = [plot.curve(colour, width=2) for colour in COLOURS]
        self._diversities = [plot.curve(colour, dashed=True) for colour in COLOURS]
        self._overlap = plot.curve(theme.now().text)
        plot.legend.list_keys(
            [
                ("━", COLOURS, "Score"),
                ("╍", COLOURS, "Diversity"),
                ("──", [theme.now().text], "IoU of A and B"),
                ("⬚", [theme.now().text], "Your track's box"),
            ]
        )
        plot.picked.connect(self.comparison.session.playhead.seek)
        grid.addWidget(plot, 3, 0, 1, 2)
        grid.addWidget(plot.legend, 4, 0, 1, 2)
        grid.setRowStretch(1, 5)
        grid.setRowStretch(3, 2)

    def _change(self, picker: QComboBox) -> None:
        def chosen(choice: Choice) -> None:
            picker.addItem(choice.title, choice)
            picker.setCurrentIndex(picker.count() - 1)

        SettingsDialog(self, picker.currentData(), chosen).open()

    def _run_or_stop(self) -> None:
        try:
            if self.comparison.running:
                self.comparison.stop()
            else:
                self.comparison.start([picker.currentData() for picker in self.pickers])
                self._refresh()
        except BoxtrailError as error:
            self.state.setText(str(error))

    def _move_marker(self) -> None:
        self._plot.marker.setPos(self.comparison.session.playhead.frame)

    def _refresh_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _refresh(self) -> None:
        comparison, pairs = self.comparison, self.comparison.pairs
        self._plot.show_frames(comparison.frames)
        set_points(self._overlap, [*pairs], [iou(a.box, b.box) for a, b in pairs.values()])
        for side, summary in enumerate(self._summaries):
            summary.setText(comparison.summary(side))
            set_points(self._scores[side], [*pairs], [p[side].confidence for p in pairs.values()])
            known = {
                f: p[side].measures for f, p in pairs.items() if "diversity" in p[side].measures
            }
            set_points(self._diversities[side], [*known], [m["diversity"] for m in known.values()])
        progress = f"{len(pairs)} of {len(comparison.frames)} frames. Click the plot to see one."
        self.state.setText(comparison.error or (progress if pairs or comparison.running else HINT))
        self.run.setText("Stop" if comparison.running else "Run both")
        self.export.setEnabled(bool(pairs))
        self._move_marker()
        self._shown.update()

    def _export(self) -> None:
        rows = partial(self.comparison.rows, [picker.currentText() for picker in self.pickers])
        exporting.ask_export(
            self,
            self.comparison.session,
            "comparison",
            [self._shown],
            rows,
            lambda text, _: self.state.setText(text),
        )
