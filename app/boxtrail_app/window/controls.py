"""The menus and the toolbar, built from the table of actions."""

import html
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QComboBox, QMenu, QToolBar, QToolButton

from boxtrail.assist.plan import Reach
from boxtrail_app.window import keys, theme
from boxtrail_app.window.actions import (
    ACTIONS,
    CHECKABLE,
    MENUS,
    REACHES,
    SECTIONS,
    TOOLBAR,
    Action,
)
from boxtrail_app.window.choices import Choices
from boxtrail_app.window.keys import KeyMap

if TYPE_CHECKING:
    from boxtrail_app.window.main_window import MainWindow
    from boxtrail_app.window.workspace import Workspace


def _word(button: QToolButton, name: str) -> None:
    if ACTIONS[name].button:
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)


class Controls:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self.actions = {name: self._action(action) for name, action in ACTIONS.items()}
        for name in (*CHECKABLE, *REACHES):
            self.actions[name].setCheckable(True)
        self._playing = False
        self.menus = {title: {n: a.text for n, a in menu.items()} for title, menu in MENUS.items()}
        for title, menu in MENUS.items():
            self._fill_menu(window.menuBar().addMenu(title), menu)
        self.picker = QComboBox()
        self.picker.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.picker.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.picker.setMaximumWidth(175)
        self.picker.activated.connect(lambda: window.choices.pick(self.picker.currentData()))
        self._toolbar = QToolBar(movable=False, iconSize=QSize(20, 20))
        self._toolbar.setObjectName("tools")
        self._toolbar.toggleViewAction().setVisible(False)
        for at, group in enumerate(TOOLBAR):
            if at:
                self._toolbar.addSeparator()
            for name in group:
                self._add_tool(name)
        window.addToolBar(self._toolbar)
        self.use_keys(window.preferences.key_map())
        self.restyle()

    def use_keys(self, key_map: KeyMap) -> None:
        self._window.preferences.set_key_map(key_map)
        keys.IN_USE.update(key_map.keys({name: action.keys for name, action in ACTIONS.items()}))
        for name, made in self.actions.items():
            made.setShortcuts(list(map(QKeySequence, keys.IN_USE[name])))
            hint = f" ({keys.key(name)})" if keys.IN_USE[name] else ""
            made.setToolTip(ACTIONS[name].text.rstrip("…") + hint)

    def restyle(self) -> None:
        """Give the icons the theme's colour."""
        for name, action in ACTIONS.items():
            if icon := "pause" if name == "play" and self._playing else action.icon:
                self.actions[name].setIcon(theme.icon(icon))
        self.actions["light"].setChecked(theme.now() is theme.LIGHT)

    def list_trackers(self, choices: Choices) -> None:
        """Their titles say where their settings are not the usual ones."""
        self.picker.clear()
        for name, choice in choices.by_name.items():
            self.picker.addItem(choice.title, name)
        self.picker.setCurrentIndex(self.picker.findData(choices.current.name))
        self.picker.setToolTip(f"<p>The tracker: {html.escape(choices.current.title)}</p>")

    def show_reach(self, reach: Reach) -> None:
        chosen = "to_keyframe" if reach.to_keyframe else "to_count" if reach.frames else "to_end"
        for name in REACHES:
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

    def refresh(self, workspace: "Workspace | None") -> None:
        session = workspace.session if workspace else None
        for name, action in ACTIONS.items():
            usable = action.when is None or (session and action.when(session))
            self.actions[name].setEnabled(bool(usable))
        self._toolbar.setVisible(bool(session))
        if not (workspace and session):
            return
        for name in ("new", "draw"):
            self.actions[name].setChecked(workspace.canvas.drawing == name)
        self.picker.setEnabled(session.runs.request is None)
        project = session.project
        for name, steps in (("undo", project.undo_steps), ("redo", project.redo_steps)):
            what = f" {steps[-1].name.lower()}".replace("&", "&&") if steps else ""
            self.actions[name].setText(ACTIONS[name].text + what)
        if self._playing != session.playhead.playing:
            self._playing = session.playhead.playing
            self.restyle()

    def _action(self, action: Action) -> QAction:
        made = QAction(action.text, self._window, autoRepeat=action.repeats)
        made.setIconText(action.button)
        made.triggered.connect(lambda: action.run(self._window))
        return made

    def _fill_menu(self, menu: QMenu, actions: dict[str, Action]) -> None:
        homes = {"": menu}
        for name, action in actions.items():
            if name in SECTIONS:
                menu.addSeparator()
            if action.submenu not in homes:
                homes[action.submenu] = menu.addMenu(action.submenu)
            homes[action.submenu].addAction(self.actions[name])

    def _add_tool(self, name: str) -> None:
        if name == "picker":
            self._toolbar.addWidget(self.picker)
            return
        self._toolbar.addAction(self.actions[name])
        button = self._toolbar.widgetForAction(self.actions[name])
        if isinstance(button, QToolButton):
            _word(button, name)
