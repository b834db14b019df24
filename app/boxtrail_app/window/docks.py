"""The panels beside the picture. They share one place, as tabs."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow

from boxtrail_app.window.controls import Controls
from boxtrail_app.window.review.panel import ReviewPanel
from boxtrail_app.window.review.tour import Tour


class Docks:
    def __init__(self, window: QMainWindow, controls: Controls, tour: Tour) -> None:
        self.inspector: QDockWidget = QDockWidget("Branch inspector", window)
        self.review: QDockWidget = QDockWidget("Frames to check", window)
        for dock, name in ((self.inspector, "inspector"), (self.review, "review")):
            window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, dock)
            dock.visibilityChanged.connect(controls.actions[name].setChecked)
        window.tabifyDockWidget(self.inspector, self.review)
        tools = map(controls.tool, ("previous_doubt", "next_doubt", "accept", "sheet"))
        self.panel = ReviewPanel(tour, list(tools))
        self.review.setWidget(self.panel)

    def show(self, dock: QDockWidget) -> None:
        dock.show()
        dock.raise_()

    def toggle(self, dock: QDockWidget) -> None:
        if dock.visibleRegion().isEmpty():
            self.show(dock)
        else:
            dock.hide()
