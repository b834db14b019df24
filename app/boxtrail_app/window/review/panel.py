"""The list of frames to check."""

from PySide6.QtCore import QModelIndex, QSize, Qt, QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from boxtrail.document.spans import span_text
from boxtrail_app.window import theme
from boxtrail_app.window.keys import key
from boxtrail_app.window.review.tour import Tour

SHOWN = 300
"""Only the worst are listed. The others move up as these are dealt with."""


class ReviewPanel(QWidget):
    def __init__(self, tour: Tour, tools: list[QToolButton]) -> None:
        super().__init__()
        self._tour = tour
        self.summary = theme.label(dim=True)
        self.summary.setWordWrap(True)
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels(["Clip", "Object", "Frames", "Peak", "Total"])
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The keys stay with the video.
        self.table.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.table.header().setStretchLastSection(False)
        self.table.clicked.connect(self._clicked)
        buttons = QHBoxLayout()
        for tool in tools:
            buttons.addWidget(tool)
        buttons.insertStretch(len(tools) - 1)
        layout = QVBoxLayout(self)
        layout.addLayout(buttons)
        layout.addWidget(self.table, 1)
        layout.addWidget(self.summary)
        self.table.header().setResizeContentsPrecision(0)
        tour.changed.connect(self._outdate)
        self._list()

    def sizeHint(self) -> QSize:
        return QSize(280, 380)

    def mark_current(self) -> None:
        rank = None if self._outdated else self._tour.rank_among(SHOWN)
        if rank is not None and (row := self.table.topLevelItem(rank)):
            self.table.setCurrentItem(row)
        else:
            self.table.clearSelection()

    def paintEvent(self, event: QPaintEvent) -> None:
        """The list is made only when it can be seen."""
        if self._outdated:
            QTimer.singleShot(0, self, self._list)

    def _outdate(self) -> None:
        self._outdated = True
        self.update()

    def _list(self) -> None:
        items, across, session = self._tour.items, self._tour.spans_clips, self._tour.session
        tracks = session.document.tracks if session and not across else {}
        self._outdated, self._listed = False, items[:SHOWN]
        self.table.clear()
        self.table.setColumnHidden(0, not across)
        self.table.setColumnHidden(1, len(tracks) < 2)
        widest = 0 if across else 1 if len(tracks) > 1 else 2
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.header().setSectionResizeMode(widest, QHeaderView.ResizeMode.Stretch)
        for project, (frames, _, total, peak, track) in self._listed:
            name = tracks[track].name if track in tracks else ""
            cells = [project.stem, name, span_text(frames), f"{peak:.0%}", f"{total:.1f}"]
            row = QTreeWidgetItem(self.table, cells)
            for column in (3, 4):
                row.setTextAlignment(column, Qt.AlignmentFlag.AlignRight)
        count = sum(len(stretch.frames) for _, stretch in items)
        self.summary.setText(
            f"{count} frames, worst first. {key('accept')} accepts a stretch that is right."
            if items
            else "Nothing is doubtful. The contact sheet shows all boxes at a glance."
        )
        self.mark_current()

    def _clicked(self, index: QModelIndex) -> None:
        if (item := self._listed[index.row()]) in self._tour.items:
            self._tour.visit(self._tour.items.index(item))
