"""The shortcut sheet, where keys are looked up and changed."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QHeaderView,
    QKeySequenceEdit,
    QLineEdit,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from boxtrail_app.window import keys, theme
from boxtrail_app.window.keys import MAPS, KeyMap

MOUSE = {
    "Draw, move or resize a box": "Drag",
    "Select an object": "Click its box or its lane",
    "Zoom the picture": "Wheel",
    "Pan": "Right, middle or Ctrl+drag",
    "Zoom the timeline": "Ctrl+wheel, or wheel on its ruler",
    "Select frames": "Shift+drag on the timeline",
}


class KeySheet(QDialog):
    def __init__(
        self,
        parent: QWidget,
        menus: Mapping[str, Mapping[str, str]],
        now: KeyMap,
        use: Callable[[KeyMap], None],
    ) -> None:
        """`menus` has the text of each menu's actions, by their names."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Keys")
        self._map, self._use = now, use
        self.maps, self.search = QComboBox(), QLineEdit(placeholderText="Search")
        self.maps.addItems(list(MAPS))
        self.maps.setCurrentText(now.name)
        self.table = QTreeWidget()
        self.rows: dict[str, QTreeWidgetItem] = {}
        self._list(menus)
        self.field = QKeySequenceEdit(maximumSequenceLength=1)
        self.clear, self.reset = QPushButton("No key"), QPushButton("Reset all")
        self.told = theme.label(
            "To change a key, click its action and press the new one.", dim=True
        )
        self._lay_out()
        self.maps.textActivated.connect(lambda name: self._change(KeyMap(name, self._map.own)))
        self.search.textChanged.connect(self._filter)
        self.table.itemClicked.connect(self._picked)
        self.field.editingFinished.connect(self._pressed)
        self.clear.clicked.connect(lambda: self._assign(""))
        self.reset.clicked.connect(lambda: self._change(KeyMap(self._map.name)))
        self._show_keys()
        self._picked()
        self.resize((parent.screen().availableSize() * 0.9).boundedTo(QSize(620, 640)))

    def _list(self, menus: Mapping[str, Mapping[str, str]]) -> None:
        self.table.setHeaderLabels(["Action", "Keys"])
        self.table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        for title, menu in menus.items():
            group = QTreeWidgetItem(self.table, [title.replace("&", "")])
            for name, text in menu.items():
                self.rows[name] = QTreeWidgetItem(group, [text.rstrip("…")])
        group = QTreeWidgetItem(self.table, ["Mouse"])
        for pair in MOUSE.items():
            QTreeWidgetItem(group, list(pair))
        self.table.expandAll()

    def _lay_out(self) -> None:
        top, foot, layout = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(theme.label("Key map"))
        top.addWidget(self.maps)
        top.addWidget(self.search, 1)
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.reject)
        for widget in (self.field, self.clear, self.reset, close):
            foot.addWidget(widget)
        for button in (self.clear, self.reset, close.button(close.StandardButton.Close)):
            button.setAutoDefault(False)
        layout.addLayout(top)
        layout.addWidget(self.table, 1)
        layout.addWidget(self.told)
        layout.addLayout(foot)

    @property
    def _action(self) -> str | None:
        return next((n for n, row in self.rows.items() if row is self.table.currentItem()), None)

    def _picked(self) -> None:
        for widget in (self.field, self.clear):
            widget.setEnabled(self._action is not None)
        self.field.clear()
        self.field.setFocus()

    def _pressed(self) -> None:
        if name := self.field.keySequence().toString():
            self._assign(name)

    def _assign(self, name: str) -> None:
        if action := self._action:
            before = dict(keys.IN_USE)
            self._change(self._map.with_key(action, name))
            losers = [a for a in before if a != action and before[a] != keys.IN_USE[a]]
            self.told.setText("".join(f"Taken from “{self.rows[a].text(0)}”." for a in losers))
        self.field.clear()

    def _change(self, new: KeyMap) -> None:
        self._map = new
        self._use(new)
        self._show_keys()

    def _show_keys(self) -> None:
        for name, row in self.rows.items():
            row.setText(1, "  or  ".join(dict.fromkeys(map(keys.shown, keys.IN_USE[name]))))

    def _filter(self, text: str) -> None:
        for row in self.rows.values():
            row.setHidden(text.lower() not in f"{row.text(0)} {row.text(1)}".lower())
