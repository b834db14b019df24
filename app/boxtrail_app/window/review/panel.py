"""The list of frames to check."""

from PySide6.QtCore import QModelIndex, QSize, Qt
from PySide6.QtWidgets import (
    QHBoxLayout,
    QHeaderView,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from boxtrail_app.window import theme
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
        self.table.setHeaderLabels(["Clip", "Frames", "Peak", "Total"])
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
        tour.changed.connect(self._list)
        self._list()

    def sizeHint(self) -> QSize:
        return QSize(290, 400)

    def mark_current(self) -> None:
        rank = self._tour.rank
        if rank is not None and (row := self.table.topLevelItem(rank)):
            self.table.setCurrentItem(row)
        else:
            self.table.clearSelection()

    def _list(self) -> None:
        items, across = self._tour.items, self._tour.spans_clips
        self.table.clear()
        self.table.setColumnHidden(0, not across)
        self.table.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.header().setSectionResizeMode(int(not across), QHeaderView.ResizeMode.Stretch)
        for project, (frames, _, total, peak) in items[:SHOWN]:
            span = f"{frames[0]}–{frames[-1]}" if len(frames) > 1 else str(frames[0])
            row = QTreeWidgetItem(self.table, [project.stem, span, f"{peak:.0%}", f"{total:.1f}"])
            for column in (2, 3):
                row.setTextAlignment(column, Qt.AlignmentFlag.AlignRight)
        count = sum(len(stretch.frames) for _, stretch in items)
        self.summary.setText(
            f"{count} frames, by total doubt. Drag a box that is off; Enter accepts a stretch."
            if items
            else "Nothing is doubtful. The contact sheet shows all boxes at a glance."
        )
        self.mark_current()

    def _clicked(self, index: QModelIndex) -> None:
        self._tour.visit(index.row())
