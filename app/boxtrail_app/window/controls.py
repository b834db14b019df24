"""The menus and the toolbar, built from the table of actions."""

import html
from typing import TYPE_CHECKING

import qtawesome
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence
from PySide6.QtWidgets import QComboBox, QToolBar, QToolButton

from boxtrail.assist.plan import Reach
from boxtrail_app.window import theme
from boxtrail_app.window.actions import ACTIONS, MENUS, SECTIONS, TOOLBAR, Action
from boxtrail_app.window.choices import Choices

if TYPE_CHECKING:
    from boxtrail_app.window.main_window import MainWindow


def _icon(name: str) -> QIcon:
    return QIcon(qtawesome.icon(f"mdi6.{name}", color=theme.TEXT, color_disabled=theme.DISABLED))


def _word(button: QToolButton, name: str) -> None:
    if ACTIONS[name].button:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)


class Controls:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self.actions = {name: self._action(action) for name, action in ACTIONS.items()}
        for name in ("draw", "inspector", "review", "to_end", "to_keyframe", "to_count"):
            self.actions[name].setCheckable(True)
        self._playing = False
        for title, menu in MENUS.items():
            made = window.menuBar().addMenu(title)
            for name in menu:
                if name in SECTIONS:
                    made.addSeparator()
                made.addAction(self.actions[name])
        self.picker = QComboBox()
        self.picker.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.picker.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.picker.setMaximumWidth(175)
        self.picker.activated.connect(lambda: window.choices.pick(self.picker.currentData()))
        self._toolbar = QToolBar(movable=False, iconSize=QSize(20, 20))
        self._toolbar.toggleViewAction().setVisible(False)
        for at, group in enumerate(TOOLBAR):
            if at:
                self._toolbar.addSeparator()
            for name in group:
                self._add_tool(name)
        window.addToolBar(self._toolbar)

    def list_trackers(self, choices: Choices) -> None:
        """Their titles say where their settings are not the usual ones."""
        self.picker.clear()
        for name, choice in choices.by_name.items():
            self.picker.addItem(choice.title, name)
        self.picker.setCurrentIndex(self.picker.findData(choices.current.name))
        self.picker.setToolTip(f"<p>The tracker: {html.escape(choices.current.title)}</p>")

    def show_reach(self, reach: Reach) -> None:
        chosen = "to_keyframe" if reach.to_keyframe else "to_count" if reach.frames else "to_end"
        for name in ("to_end", "to_keyframe", "to_count"):
            self.actions[name].setChecked(name == chosen)
        words = {"to_keyframe": " to key", "to_count": f" {reach.frames}", "to_end": ""}
        self.actions["track"].setIconText(ACTIONS["track"].button + words[chosen])

    def tool(self, name: str) -> QToolButton:
        button = QToolButton()
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setIconSize(self._toolbar.iconSize())
        button.setDefaultAction(self.actions[name])
        _word(button, name)
        return button

    def refresh(self) -> None:
        workspace = self._window.workspace
        session = workspace.session if workspace else None
        for name, action in ACTIONS.items():
            usable = action.when is None or (session and action.when(session))
            self.actions[name].setEnabled(bool(usable))
        self._toolbar.setVisible(bool(session))
        if not (workspace and session):
            return
        self.actions["draw"].setChecked(workspace.canvas.drawing)
        self.picker.setEnabled(session.runs.request is None)
        project = session.project
        for name, steps in (("undo", project.undo_steps), ("redo", project.redo_steps)):
            what = f" {steps[-1].name.lower()}" if steps else ""
            self.actions[name].setText(ACTIONS[name].text + what)
        if self._playing != session.playhead.playing:
            self._playing = session.playhead.playing
            self.actions["play"].setIcon(_icon("pause" if self._playing else "play"))

    def _action(self, action: Action) -> QAction:
        made = QAction(action.text, self._window, autoRepeat=action.repeats)
        made.setShortcuts([QKeySequence(key) for key in action.keys.split()])
        made.setIconText(action.button)
        keys = made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        made.setToolTip(action.text.rstrip("…") + (f" ({keys})" if keys else ""))
        if action.icon:
            made.setIcon(_icon(action.icon))
        made.triggered.connect(lambda: action.run(self._window))
        return made

    def _add_tool(self, name: str) -> None:
        if name == "picker":
            self._toolbar.addWidget(self.picker)
            return
        self._toolbar.addAction(self.actions[name])
        button = self._toolbar.widgetForAction(self.actions[name])
        if isinstance(button, QToolButton):
            _word(button, name)
