"""The page that shows while no video is open."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from boxtrail_app.window import theme
from boxtrail_resources import ICON

ROW_HEIGHT = 30


class Welcome(QWidget):
    chosen = Signal(object)  # a Path

    def __init__(self, actions: list[QAction]) -> None:
        super().__init__()
        logo = QLabel(pixmap=QIcon(str(ICON)).pixmap(84))
        title = theme.label("Boxtrail")
        title.setStyleSheet("font-size: 30px; font-weight: 600")
        self.buttons = [self._button(action) for action in actions]
        buttons = QHBoxLayout()
        for button in self.buttons:
            buttons.addWidget(button)
        self._recent_title = theme.label("Recent projects")
        self.recent = QListWidget()
        self.recent.setFrameShape(QListWidget.Shape.NoFrame)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.itemClicked.connect(self._choose)
        self.recent.itemActivated.connect(self._choose)

        centred = Qt.AlignmentFlag.AlignHCenter
        column = QVBoxLayout()
        column.setSpacing(10)
        column.addWidget(logo, alignment=centred)
        column.addWidget(title, alignment=centred)
        motto = "Draw a box once. A tracker that learns your object draws the rest."
        column.addWidget(theme.label(motto, dim=True), alignment=centred)
        column.addSpacing(14)
        column.addLayout(buttons)
        drop = "or drop a video, a folder of images or a project here"
        column.addWidget(theme.label(drop, dim=True), alignment=centred)
        column.addSpacing(14)
        column.addWidget(self._recent_title)
        column.addWidget(self.recent)
        grid = QGridLayout(self)
        grid.addLayout(column, 1, 1)
        for outer in (0, 2):
            grid.setRowStretch(outer, 1)
            grid.setColumnStretch(outer, 1)

    def list_recent(self, paths: list[Path]) -> None:
        self.recent.clear()
        for path in paths:
            item = QListWidgetItem(f"  {path.name}   –   {path.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(path))
            item.setSizeHint(QSize(0, ROW_HEIGHT))
        self.recent.setFixedHeight(ROW_HEIGHT * len(paths))
        self._recent_title.setVisible(bool(paths))

    def _button(self, action: QAction) -> QPushButton:
        button = QPushButton(action.icon(), f" {action.text()}")
        button.setProperty("large", True)
        button.clicked.connect(action.trigger)
        action.changed.connect(lambda: button.setIcon(action.icon()))
        return button

    def _choose(self, item: QListWidgetItem) -> None:
        self.chosen.emit(Path(item.data(Qt.ItemDataRole.UserRole)))
