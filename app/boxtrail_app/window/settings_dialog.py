"""The advanced settings: a tracker's preset, variant, seed and weights."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from boxtrail.errors import BoxtrailError
from boxtrail.tracking.registry import TRACKERS, Choice
from boxtrail.tracking.settings import Ablation, BranchOutSettings, CdCnnSettings, Update
from boxtrail.tracking.variants import MAX_BRANCHES, Variant
from boxtrail_app.window import dialogs, theme

Button = QDialogButtonBox.StandardButton
WORDS = {
    "fast": "Fast: MobileNetV2 and a box refiner",
    "draft": "Draft: tracks twice as fast, with rougher boxes",
    "resnet": "ResNet: ResNet-18 once a frame",
    "paper": "Paper: a crop a candidate, seconds a frame on a CPU",
    Update.STOCHASTIC: "Stochastic: a random subset of the branches",
    Update.NAIVE: "Naive: all branches",
    Update.GREEDY: "Greedy: high scorers more often",
    Ablation.NONE: "None: all three losses",
    Ablation.SAME_FRAME: "Same-frame loss in place of continuity",
    Ablation.NO_DISCRIMINATION: "No discrimination loss",
    Ablation.SOFTMAX_ONLY: "Softmax loss only",
    Ablation.TARGET_SPECIFIC: "Classifier not trained offline",
    Ablation.RANDOM_HEADS: "Nothing trained offline",
}


def _combo(values: Iterable[str]) -> QComboBox:
    combo = QComboBox()
    for value in values:
        combo.addItem(WORDS[value], str(value))
    return combo


class SettingsDialog(QDialog):
    def __init__(self, parent: QWidget, choice: Choice, then: Callable[[Choice], None]) -> None:
        super().__init__(parent)
        self._choice, self._then, kind = choice, then, TRACKERS[choice.name]
        self.setWindowTitle(f"{kind.title} settings")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._form = form = QFormLayout(self, verticalSpacing=8)
        self.preset = _combo(kind.presets)
        self.updates, self.ablation = _combo(Update), _combo(Ablation)
        self.shallow, self.deep = (QSpinBox(maximum=MAX_BRANCHES) for _ in range(2))
        self.selection = QDoubleSpinBox(minimum=0.01, maximum=1, singleStep=0.05)
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.updates.currentIndexChanged.connect(
            lambda: self.selection.setEnabled(self.updates.currentData() != Update.NAIVE)
        )
        form.addRow("Preset", self.preset)
        self._branching = isinstance(choice.settings, BranchOutSettings)
        if self._branching:
            form.addRow("An update trains", self.updates)
            form.addRow("Selection probability", self.selection)
            form.addRow("One-layer branches", self.shallow)
            form.addRow("Two-layer branches", self.deep)
        else:
            form.addRow("Ablation", self.ablation)
        form.addRow("Seed", self.seed)
        self.heads = self._file_row("Trained heads", "None" if self._branching else "As shipped")
        self.backbone = self._file_row("Backbone", "The preset’s, from Hugging Face")
        self.problem = theme.label()
        self.problem.setWordWrap(True)
        self.problem.setStyleSheet(f"color: {theme.now().lost}")
        form.addRow(self.problem)
        buttons = QDialogButtonBox(Button.Ok | Button.Cancel | Button.RestoreDefaults)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        defaults = Choice(choice.name, weights=choice.weights)
        buttons.button(Button.RestoreDefaults).clicked.connect(lambda: self._fill(defaults))
        form.addRow(buttons)
        self._fill(choice)

    def accept(self) -> None:
        try:
            choice = self._read()
        except BoxtrailError as error:
            self.problem.setText(str(error))
            return
        super().accept()
        self._then(choice)

    def _file_row(self, name: str, default: str) -> QLineEdit:
        field = QLineEdit(placeholderText=default, clearButtonEnabled=True)
        browse = QPushButton("Choose…", autoDefault=False)
        browse.clicked.connect(lambda: dialogs.ask_weights(self, lambda p: field.setText(str(p))))
        row = QHBoxLayout()
        row.addWidget(field, 1)
        row.addWidget(browse)
        self._form.addRow(name, row)
        return field

    def _fill(self, choice: Choice) -> None:
        settings = choice.settings
        picks = [(self.preset, choice.preset)]
        if isinstance(settings, BranchOutSettings):
            picks.append((self.updates, settings.update))
            self.shallow.setValue(settings.ensemble.shallow)
            self.deep.setValue(settings.ensemble.deep)
            self.selection.setValue(settings.selection)
        elif isinstance(settings, CdCnnSettings):
            picks.append((self.ablation, settings.ablation))
        for combo, value in picks:
            combo.setCurrentIndex(combo.findData(str(value)))
        self.seed.setValue(choice.seed)
        self.heads.setText(str(choice.heads or ""))
        self.backbone.setText(str(choice.weights or ""))

    def _read(self) -> Choice:
        variant = Variant(ablation=self.ablation.currentData())
        if self._branching:
            counts = self.shallow.value(), self.deep.value()
            variant = Variant(self.updates.currentData(), counts, self.selection.value())
        texts = (field.text().strip(' "') for field in (self.heads, self.backbone))
        heads, weights = (Path(text).expanduser().absolute() if text else None for text in texts)
        preset, seed = self.preset.currentData(), self.seed.value()
        choice = replace(self._choice, preset=preset, seed=seed, variant=variant)
        return replace(choice, heads=heads, weights=weights).checked()
