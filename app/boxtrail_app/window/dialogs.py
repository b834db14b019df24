"""The small questions that the window asks. None blocks: each calls back with its answer."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from boxtrail.document.locate import SUFFIX
from boxtrail.video.base import VIDEO_SUFFIXES

Mode = QFileDialog.FileMode
Then = Callable[[Path], None]


def _file_dialog(parent: QWidget, title: str, mode: Mode, then: Then) -> QFileDialog:
    dialog = QFileDialog(parent, title, fileMode=mode)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.accepted.connect(lambda: then(Path(dialog.selectedFiles()[0])))
    return dialog


def ask_file(
    parent: QWidget, title: str, kinds: Sequence[str], then: Then, folder: Path | None = None
) -> None:
    dialog = _file_dialog(parent, title, Mode.ExistingFile, then)
    dialog.setNameFilters(list(kinds))
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    if folder:
        dialog.setDirectory(str(folder))
    dialog.open()


def ask_video(parent: QWidget, then: Then, folder: Path | None) -> None:
    patterns = " ".join(f"*{suffix}" for suffix in (*sorted(VIDEO_SUFFIXES), SUFFIX, ".csv"))
    kinds = [f"Videos, projects and review lists ({patterns})", "All files (*)"]
    ask_file(parent, "Open a video, a project or a review list", kinds, then, folder)


def ask_folder(parent: QWidget, title: str, then: Then) -> None:
    _file_dialog(parent, title, Mode.Directory, then).open()


def ask_weights(parent: QWidget, then: Then) -> None:
    kinds = ["Weights (*.safetensors *.pth *.pt *.mat)", "All files (*)"]
    ask_file(parent, "Load trained heads or a backbone", kinds, then)


def ask_save(
    parent: QWidget, offer: Path, suffixes: Mapping[str, str], then: Then, confirm: bool = True
) -> None:
    """`suffixes` has the suffix for each filter; that of `offer` comes first."""
    dialog = _file_dialog(parent, "Export", Mode.AnyFile, then)
    dialog.setNameFilters(list(suffixes))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not confirm)
    dialog.setDefaultSuffix(offer.suffix)
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(suffixes[name]))
    dialog.setDirectory(str(offer.parent))
    dialog.selectFile(offer.name)
    dialog.open()


def _input_dialog(parent: QWidget, title: str, text: str) -> QInputDialog:
    dialog = QInputDialog(parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(title)
    dialog.setLabelText(text)
    return dialog


def ask_number(
    parent: QWidget, title: str, text: str, allowed: range, now: int, then: Callable[[int], None]
) -> QInputDialog:
    dialog = _input_dialog(parent, title, text)
    dialog.setIntRange(allowed[0], allowed[-1])
    dialog.setIntValue(now)
    dialog.intValueSelected.connect(then)
    dialog.open()
    return dialog


def ask_which(
    parent: QWidget, title: str, text: str, choices: Mapping[str, int], then: Callable[[int], None]
) -> None:
    dialog = _input_dialog(parent, title, text)
    dialog.setOption(QInputDialog.InputDialogOption.UseListViewForComboBoxItems)
    dialog.setComboBoxItems(list(choices))
    dialog.setTextValue(next(iter(choices)))
    dialog.textValueSelected.connect(lambda name: then(choices[name]))
    dialog.open()


def ask(parent: QWidget, text: str, answers: Mapping[str, Callable[[], None]]) -> None:
    """A button for each answer, and one to cancel."""
    cancel = QMessageBox.StandardButton.Cancel
    box = QMessageBox(QMessageBox.Icon.NoIcon, "Boxtrail", text, cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for word, then in answers.items():
        button = box.addButton(word, QMessageBox.ButtonRole.AcceptRole)
        button.clicked.connect(lambda _=False, then=then: then())
    box.open()
