"""The export dialog, and rendering."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from boxtrail.document.locate import is_project
from boxtrail.errors import BoxtrailError
from boxtrail.files import refuse_foreign
from boxtrail.formats import FORMATS, format_by_suffix, report
from boxtrail.formats.exporting import Export
from boxtrail.formats.format import Kind
from boxtrail_app.window import dialogs, theme
from boxtrail_app.window.preferences import Preferences
from boxtrail_app.window.session import Session, command

Button = QDialogButtonBox.StandardButton
SUFFIXES = {form.suffix for form in FORMATS.values()}


@command
def export(session: Session, export: Export) -> None:
    session.transfers.export(export)


@command
def render(session: Session, path: Path) -> None:
    session.transfers.render(path)


def ask_render(parent: QWidget, session: Session) -> None:
    video = session.video.path
    offer = video.with_name(f"{video.stem}-boxes.mp4")
    dialogs.ask_save(parent, offer, {"Video (*.mp4)": ".mp4"}, partial(render, session))


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session, preferences: Preferences) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Export")
        self._session, self._preferences, document = session, preferences, session.document
        self.format, self.place = QComboBox(maxVisibleItems=len(FORMATS)), QLineEdit()
        for name, form in FORMATS.items():
            self.format.addItem(form.title, name)
        usual = preferences.export_format() or ("cvat" if len(document.tracks) > 1 else "alov")
        self.format.setCurrentIndex(max(self.format.findData("cvat" if document.job else usual), 0))
        self.images = QCheckBox("Include the frames as images")
        self.every = QSpinBox(minimum=1, maximum=100_000, prefix="One in ")
        self.every.setSpecialValueText("All")
        self.told = theme.label(dim=True)
        self.told.setWordWrap(True)
        self.told.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.told.setMinimumHeight(5 * self.fontMetrics().height())
        self._lay_out()
        self._offered = ""
        self.format.currentIndexChanged.connect(self._offer)
        for signal in (self.place.textChanged, self.images.toggled):
            signal.connect(self._describe)
        self._offer()
        self.resize(600, self.sizeHint().height())

    @property
    def export(self) -> Export:
        """A name with no folder is beside the video."""
        typed = self.place.text().strip()
        path = self._session.video.path.parent / (
            Path(typed).expanduser() if typed[:2] == "~/" else typed
        )
        form = format_by_suffix(path) or FORMATS[self.format.currentData()]
        if not (path.suffix or form.prefers_folder or path.is_dir()):
            path = path.with_suffix(form.suffix)
        return Export(path, form, self.images.isChecked(), self.every.value())

    def accept(self) -> None:
        chosen, document = self.export, self._session.document
        target = chosen.target(document)
        try:
            if chosen.is_folder(document):
                refuse_foreign(target)
        except BoxtrailError as error:
            self.told.setText(str(error))
            return
        self._preferences.set_export_format(chosen.form.name)
        super().accept()
        write = partial(export, self._session, chosen)
        if target.is_file() or any(target.glob("*")):
            dialogs.ask(
                self.window().parentWidget() or self, f"{target.name} exists.", {"Replace": write}
            )
        else:
            write()

    def _lay_out(self) -> None:
        browse, row, form = (
            QPushButton("Browse…", autoDefault=False),
            QHBoxLayout(),
            QFormLayout(self),
        )
        browse.clicked.connect(self._browse)
        row.addWidget(self.place, 1)
        row.addWidget(browse)
        buttons = QDialogButtonBox(Button.Cancel)
        buttons.addButton("Export", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        form.addRow("Format", self.format)
        form.addRow("To", row)
        form.addRow("Frames", self.every)
        form.addRow("", self.images)
        form.addRow("", self.told)
        form.addRow(buttons)

    def _offer(self) -> None:
        """A name for the format, unless the user has typed one."""
        session, form = self._session, FORMATS[self.format.currentData()]
        suffix = "" if form.prefers_folder else form.suffix
        if (typed := self.place.text()) != self._offered:
            old = Path(typed).suffix.lower()
            self.place.setText(
                typed[: len(typed) - len(old)] + suffix if old in SUFFIXES else typed
            )
        else:
            # A data set's filled boxes lie beside their projects, and its own files are to stay.
            own = is_project(session.path) and session.path.with_suffix("") != session.video.path
            beside = session.path if own else session.video.path
            name = beside.stem + ("" if suffix == ".ann" else f"-{form.name}") + suffix
            self._offered = str(beside.with_name(name))
            self.place.setText(self._offered)
        self._describe()

    def _describe(self) -> None:
        chosen, document = self.export, self._session.document
        form, folder = chosen.form, chosen.is_folder(document)
        lines = [f"Writes the {'folder' if folder else 'file'} {chosen.target(document).name}."]
        if form.kind is Kind.ONE_OBJECT and len(document.tracks) > 1:
            lines.append("Each object gets files of its own.")
        if form.kind is Kind.DETECTION:
            kept = "are marked as complete" if document.complete else "have a box for every object"
            lines.append(f"It keeps to the frames that {kept}.")
        self.told.setText(" ".join([*lines, *report.cannot_hold(document, form)]))

    def _browse(self) -> None:
        path, title = self.export.path, FORMATS[self.format.currentData()].title
        kinds = {f"{title} (*{path.suffix})": path.suffix}
        dialogs.ask_save(
            self, path, kinds, lambda chosen: self.place.setText(str(chosen)), confirm=False
        )
