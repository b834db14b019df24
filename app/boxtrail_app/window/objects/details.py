"""The selected object's label, colour and attributes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPixmap
from PySide6.QtWidgets import (
    QColorDialog,
    QComboBox,
    QFormLayout,
    QHBoxLayout,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from boxtrail.document.document import Attribute
from boxtrail.document.track import COLOURS
from boxtrail_app.window import theme
from boxtrail_app.window.commands import objects
from boxtrail_app.window.objects.defining import AttributesDialog
from boxtrail_app.window.session import Session

Key = Qt.Key
ENDING_KEYS = Key.Key_Return, Key.Key_Enter, Key.Key_Escape, Key.Key_Tab


class Field(QComboBox):
    """A value to pick or to type. What is typed goes to where it was begun."""

    done = Signal()

    def __init__(self, editable: bool) -> None:
        super().__init__(editable=editable, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus if editable else Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._shown: tuple[str, list[str]] = "", []
        self._store: Callable[[str], None] = lambda _: None
        self.installEventFilter(self)
        self.activated.connect(self._finish)

    def show_value(self, value: str, choices: list[str], store: Callable[[str], None]) -> None:
        if self.hasFocus() or self.view().isVisible():
            return
        self._store, choices = store, choices if value in choices else [value, *choices]
        if (value, choices) != self._shown or value != self.currentText():
            self._shown = value, choices
            self.clear()
            self.addItems(choices)
            self.setCurrentIndex(choices.index(value))

    def begin(self) -> None:
        self.setFocus()
        if line := self.lineEdit():
            line.selectAll()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if isinstance(event, QKeyEvent) and event.key() in ENDING_KEYS:
            event.accept()  # As shortcuts, these keys would do something else.
            if kind == QEvent.Type.KeyPress:
                if event.key() == Key.Key_Escape:
                    self.setCurrentText(self._shown[0])
                self._finish()
            return True
        if kind == QEvent.Type.FocusOut and not self.view().isVisible():
            self._commit()
        return False

    def wheelEvent(self, event: QEvent) -> None:
        event.ignore()  # Scrolling the panel changes no value.

    def _commit(self) -> None:
        if (text := self.currentText()) != self._shown[0]:
            self._shown = text, self._shown[1]
            self._store(text)

    def _finish(self) -> None:
        self._commit()
        self.done.emit()


class Details(QWidget):
    done = Signal()  # The keys can go back to the video.

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._form = session, QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(4)
        self.fields: dict[Attribute, Field] = {}
        self.label = self._field(editable=True)
        self.label.setToolTip("Pick a label or type a new one. New objects get it too.")
        self.colour, self.define = QToolButton(), QToolButton()
        row = QHBoxLayout()
        row.setSpacing(2)
        row.addWidget(self.label, 1)
        for button, tip, ask in (
            (self.colour, "This object's colour", self.ask_colour),
            (self.define, "Define this label's attributes", self.ask_attributes),
        ):
            button.setToolTip(tip)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.clicked.connect(ask)
            row.addWidget(button)
        self._form.addRow("Label", row)
        self._looks: tuple[str, theme.Colours] | None = None
        session.selected.connect(self._let_go)
        for signal in (session.edited, session.playhead.shown):
            signal.connect(self._refresh)
        self._refresh()

    def ask_colour(self) -> None:
        for at, colour in enumerate(COLOURS):
            QColorDialog.setCustomColor(2 * at, QColor(colour))
        dialog = QColorDialog(QColor(self._session.track.colour), self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(lambda colour: objects.recolour(self._session, colour.name()))
        dialog.open()

    def ask_attributes(self) -> None:
        session, label = self._session, self._session.track.label
        store = partial(objects.define, session, label)
        AttributesDialog(self, label, session.document.labels.get(label, ()), store).open()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._refresh()

    def _field(self, editable: bool) -> Field:
        field = Field(editable)
        field.done.connect(self._let_go)
        return field

    def _let_go(self) -> None:
        if any(field.hasFocus() for field in (self.label, *self.fields.values())):
            self.done.emit()
        self._refresh()

    def _refresh(self) -> None:
        session, track, frame = self._session, self._session.track, self._session.playhead.frame
        labels = session.document.labels
        self.setEnabled(bool(track.entries) and not track.locked)
        self.label.show_value(
            track.label, list(labels), partial(objects.relabel, session, track.id)
        )
        if self._looks != (looks := (track.colour, theme.now())):
            self._looks, swatch = looks, QPixmap(16, 16)
            swatch.fill(track.colour)
            self.colour.setIcon(QIcon(swatch))
            self.define.setIcon(theme.icon("playlist-edit"))
        attributes = labels[track.label] if track.entries else ()
        if attributes != tuple(self.fields):
            self._list(attributes)
        values = session.document.values(track, frame) if attributes else {}
        for attribute, field in self.fields.items():
            store = partial(objects.set_value, session, track.id, attribute, frame)
            field.show_value(values[attribute.name], list(attribute.choices), store)

    def _list(self, attributes: tuple[Attribute, ...]) -> None:
        while self._form.rowCount() > 1:
            row = self._form.takeRow(1)
            for widget in filter(None, (row.labelItem.widget(), row.fieldItem.widget())):
                widget.hide()
                widget.deleteLater()
        self.fields = {each: self._field(editable=not each.choices) for each in attributes}
        for attribute, field in self.fields.items():
            name = self.fontMetrics().elidedText(attribute.name, Qt.TextElideMode.ElideRight, 100)
            field.setToolTip("From this frame on" if attribute.per_frame else "For the whole track")
            self._form.addRow(theme.label(name + " ▸" * attribute.per_frame), field)
