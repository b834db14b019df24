"""The questions that the window asks. None blocks: each calls back with its answer."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from boxtrail.assist.plan import Reach
from boxtrail.document.locate import SUFFIX, is_project
from boxtrail.formats import FORMATS, Format, format_by_suffix
from boxtrail.video.base import VIDEO_SUFFIXES
from boxtrail_app.window.session import Session

FILTERS = {f"{form.title} (*{form.suffix})": form for form in FORMATS.values()}
Mode = QFileDialog.FileMode


def _file_dialog(
    parent: QWidget, title: str, mode: Mode, then: Callable[[Path], None]
) -> QFileDialog:
    dialog = QFileDialog(parent, title, fileMode=mode)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(lambda: then(Path(dialog.selectedFiles()[0])))
    return dialog


def ask_video(parent: QWidget, then: Callable[[Path], None]) -> None:
    dialog = _file_dialog(
        parent, "Open a video, a project or a review list", Mode.ExistingFile, then
    )
    patterns = " ".join(f"*{suffix}" for suffix in (*sorted(VIDEO_SUFFIXES), SUFFIX, ".csv"))
    dialog.setNameFilters([f"Videos, projects and review lists ({patterns})", "All files (*)"])
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.open()


def ask_folder(parent: QWidget, title: str, then: Callable[[Path], None]) -> None:
    _file_dialog(parent, title, Mode.Directory, then).open()


def ask_weights(parent: QWidget, then: Callable[[Path], None]) -> None:
    dialog = _file_dialog(parent, "Load trained heads or a backbone", Mode.ExistingFile, then)
    dialog.setNameFilters(["Weights (*.safetensors *.pth *.pt *.mat)", "All files (*)"])
    dialog.open()


def ask_reach(parent: QWidget, now: Reach, then: Callable[[Reach], None]) -> None:
    dialog = QInputDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle("Length of a run")
    dialog.setLabelText("T and Shift+T stop after this many frames:")
    dialog.setIntRange(1, 10**7)
    dialog.setIntValue(now.frames or 30)
    dialog.intValueSelected.connect(lambda frames: then(Reach(frames)))
    dialog.rejected.connect(lambda: then(now))
    dialog.open()


def ask_save(
    parent: QWidget, offer: Path, suffixes: Mapping[str, str], then: Callable[[Path], None]
) -> None:
    """`suffixes` has the suffix for each filter; that of `offer` comes first."""
    dialog = _file_dialog(parent, "Export", Mode.AnyFile, then)
    dialog.setNameFilters(list(suffixes))
    _open_for_saving(dialog, offer, suffixes)


def _open_for_saving(dialog: QFileDialog, offer: Path, suffixes: Mapping[str, str]) -> None:
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(offer.suffix)
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(suffixes[name]))
    dialog.setDirectory(str(offer.parent))
    dialog.selectFile(offer.name)
    dialog.open()


def _annotation_dialog(
    parent: QWidget, session: Session, title: str, mode: Mode, then: Callable[[Path, Format], None]
) -> QFileDialog:
    def chosen(path: Path) -> None:
        then(path, format_by_suffix(path) or FILTERS[dialog.selectedNameFilter()])

    dialog = _file_dialog(parent, title, mode, chosen)
    dialog.setNameFilters(list(FILTERS))
    dialog.setDirectory(str(session.video.path.parent))
    return dialog


def ask_export(parent: QWidget, session: Session) -> None:
    dialog = _annotation_dialog(parent, session, "Export", Mode.AnyFile, session.export_file)
    # A data set's filled boxes lie beside their projects, and its own files are not to be replaced.
    own = is_project(session.path) and session.path.with_suffix("") != session.video.path
    offer = (session.path if own else session.video.path).with_suffix(FORMATS["alov"].suffix)
    _open_for_saving(dialog, offer, {name: form.suffix for name, form in FILTERS.items()})


def ask_import(parent: QWidget, session: Session) -> None:
    def chosen(path: Path, form: Format) -> None:
        confirm_import(parent, session, path, form)

    _annotation_dialog(parent, session, "Import", Mode.ExistingFile, chosen).open()


def confirm_import(parent: QWidget, session: Session, path: Path, form: Format) -> None:
    if not session.track.entries:
        session.import_file(path, form)
        return
    text = f"Replace this video's boxes with those in {path.name}? Undo brings them back."
    box = QMessageBox(
        QMessageBox.Icon.NoIcon, "Import", text, QMessageBox.StandardButton.Cancel, parent
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    replace = box.addButton("Replace", QMessageBox.ButtonRole.AcceptRole)
    replace.clicked.connect(lambda: session.import_file(path, form))
    box.open()
