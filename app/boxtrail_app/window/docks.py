"""The panels beside the picture: three that share a place as tabs, and the close-up below."""

from itertools import product
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import (
    QDockWidget,
    QHBoxLayout,
    QMainWindow,
    QTabWidget,
    QToolButton,
    QWidget,
)

from boxtrail_app.window import theme
from boxtrail_app.window.controls import Controls
from boxtrail_app.window.review.panel import ReviewPanel
from boxtrail_app.window.review.tour import Tour

if TYPE_CHECKING:
    from boxtrail_app.window.workspace import Workspace

RIGHT = Qt.DockWidgetArea.RightDockWidgetArea
WIDTH, CLOSEUP_HEIGHT = 280, 190


class Title(QWidget):
    """A panel's name and its close button. As a tab it has its name already, and this is empty."""

    def __init__(self, window: QMainWindow, dock: QDockWidget) -> None:
        super().__init__()
        self._window, self._dock = window, dock
        self._name, self._close = theme.label(dock.windowTitle(), dim=True), QToolButton()
        self._close.setText("×")
        self._close.setStyleSheet("padding: 0 2px")
        self._close.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._close.clicked.connect(dock.hide)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(8, 1, 4, 1)
        layout.addWidget(self._name, 1)
        layout.addWidget(self._close)

    def fit(self) -> None:
        tabbed = any(not dock.isHidden() for dock in self._window.tabifiedDockWidgets(self._dock))
        for part in (self._name, self._close):
            part.setVisible(not tabbed)


def _dock(window: QMainWindow, controls: Controls, name: str, title: str) -> QDockWidget:
    dock = QDockWidget(title, window)
    dock.setObjectName(name)
    dock.setTitleBarWidget(Title(window, dock))
    dock.visibilityChanged.connect(controls.actions[name].setChecked)
    return dock


class Docks:
    def __init__(self, window: QMainWindow, controls: Controls, tour: Tour) -> None:
        self._window = window
        self.objects: QDockWidget = _dock(window, controls, "objects", "Objects")
        self.review: QDockWidget = _dock(window, controls, "review", "To check")
        self.inspector: QDockWidget = _dock(window, controls, "inspector", "Inspector")
        self.closeup: QDockWidget = _dock(window, controls, "closeup", "Close-up")
        self._all = self.objects, self.review, self.inspector, self.closeup
        for dock, title in product(self._all, window.findChildren(Title)):
            dock.visibilityChanged.connect(title.fit, Qt.ConnectionType.QueuedConnection)
        window.setDockOptions(window.dockOptions() | window.DockOption.GroupedDragging)
        self.inspector.visibilityChanged.connect(self._wake_inspector)
        window.setTabPosition(RIGHT, QTabWidget.TabPosition.North)
        tools = map(controls.tool, ("previous_doubt", "next_doubt", "accept", "sheet"))
        self.panel = ReviewPanel(tour, list(tools))
        self.review.setWidget(self.panel)
        self.reset()

    def take(self, workspace: "Workspace", layout: QByteArray) -> None:
        """Show its panels, where the user last had them."""
        self.objects.setWidget(workspace.objects)
        self.inspector.setWidget(workspace.inspector)
        self.closeup.setWidget(workspace.closeup)
        if not self._window.restoreState(layout):
            self.reset()

    def reset(self) -> None:
        window = self._window
        for dock in self._all:
            dock.setFloating(False)
            window.removeDockWidget(dock)
        for dock in (self.objects, self.closeup):
            window.addDockWidget(RIGHT, dock)
            dock.show()
        for dock in (self.review, self.inspector):
            window.tabifyDockWidget(self.objects, dock)
        self.review.show()
        self.objects.raise_()
        window.resizeDocks([self.objects], [WIDTH], Qt.Orientation.Horizontal)
        heights = [window.height() - CLOSEUP_HEIGHT, CLOSEUP_HEIGHT]
        window.resizeDocks([self.objects, self.closeup], heights, Qt.Orientation.Vertical)

    def hide(self) -> None:
        for dock in self._all:
            dock.hide()

    def show(self, dock: QDockWidget) -> None:
        dock.show()
        dock.raise_()

    def toggle(self, dock: QDockWidget) -> None:
        if dock.visibleRegion().isEmpty():
            self.show(dock)
        else:
            dock.hide()

    def _wake_inspector(self, visible: bool) -> None:
        """Behind another tab it is not hidden, and would go on replaying runs."""
        if inspector := self.inspector.widget():
            inspector.setVisible(visible)
