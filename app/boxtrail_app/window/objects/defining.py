"""The dialog in which a label's attributes are defined."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from boxtrail.document.document import Attribute, one_line
from boxtrail_app.window import theme

NAME, CHOICES, DEFAULT, PER_FRAME = range(4)
RESERVED = "occluded", "outside", "keyframe", "track_id", "rotation"
"""The formats have fields of these names."""
HELP = (
    "Type in the last row to add an attribute. Put commas between its choices; with none, it takes "
    "any text. Clearing or changing a name removes the attribute's values."
)
Button = QDialogButtonBox.StandardButton


class AttributesDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        label: str,
        attributes: Sequence[Attribute],
        store: Callable[[list[Attribute]], None],
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"Attributes of {label}")
        self._old, self._store = list(attributes), store
        self.table = QTableWidget(0, 4)
        self.table.setHorizontalHeaderLabels(["Name", "Choices", "Default", "By frame"])
        self.table.horizontalHeader().setSectionResizeMode(CHOICES, QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().hide()
        for attribute in (*attributes, Attribute("")):
            self._add_row(attribute)
        self.table.itemChanged.connect(self._keep_a_blank_row)
        self.told = theme.label(HELP, dim=True)
        self.told.setWordWrap(True)
        buttons = QDialogButtonBox(Button.Ok | Button.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        for widget in (self.table, self.told, buttons):
            layout.addWidget(widget)
        self.resize(600, 320)

    def accept(self) -> None:
        self.setFocus()  # A cell that is being typed in hands its text over.
        found = [each for each in map(self._attribute, range(self.table.rowCount())) if each.name]
        names = [each.name for each in found]
        taken = {*RESERVED} - {each.name for each in self._old}
        if bad := next((name for name in names if names.count(name) > 1 or name in taken), None):
            self.told.setText(f"The name “{bad}” is taken. Choose another.")
        else:
            self._store(found)
            super().accept()

    def _cell(self, row: int, column: int) -> QTableWidgetItem:
        cell = self.table.item(row, column)
        assert cell
        return cell

    def _attribute(self, row: int) -> Attribute:
        name, listed, default = (self._cell(row, column).text() for column in range(PER_FRAME))
        choices = tuple(dict.fromkeys(filter(None, map(one_line, listed.split(",")))))
        if row < len(self._old) and listed == ", ".join(self._old[row].choices):
            choices = self._old[row].choices  # An imported choice may have a comma in it.
        per_frame = self._cell(row, PER_FRAME).checkState() == Qt.CheckState.Checked
        default = choices[0] if choices and default not in choices else default
        return Attribute(one_line(name), per_frame, default, choices)

    def _add_row(self, attribute: Attribute) -> None:
        row, flag = self.table.rowCount(), QTableWidgetItem()
        flag.setFlags(Qt.ItemFlag.ItemIsUserCheckable | Qt.ItemFlag.ItemIsEnabled)
        flag.setCheckState(
            Qt.CheckState.Checked if attribute.per_frame else Qt.CheckState.Unchecked
        )
        self.table.insertRow(row)
        texts = attribute.name, ", ".join(attribute.choices), attribute.default
        for column, cell in enumerate([*map(QTableWidgetItem, texts), flag]):
            self.table.setItem(row, column, cell)

    def _keep_a_blank_row(self, cell: QTableWidgetItem) -> None:
        if (cell.row(), cell.column()) == (self.table.rowCount() - 1, NAME) and cell.text():
            self._add_row(Attribute(""))
