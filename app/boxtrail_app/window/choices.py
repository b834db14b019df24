"""Which tracker the window uses, and each tracker's own settings."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from boxtrail.tracking.registry import TRACKERS, Choice
from boxtrail_app.window.preferences import Preferences


class Choices(QObject):
    changed = Signal()

    def __init__(self, preferences: Preferences, parent: QObject) -> None:
        super().__init__(parent)
        self._preferences, self._name = preferences, preferences.tracker()
        self.by_name = {name: preferences.choice(name) for name in TRACKERS}
        self._before: Choice | None = None

    @property
    def current(self) -> Choice:
        return self.by_name[self._name]

    def pick(self, name: str) -> None:
        self.choose(self.by_name[name])

    def use_weights(self, path: Path) -> None:
        self.choose(self.current.using([path]).checked())

    def take_back(self) -> None:
        """The last choice's weights could not be loaded."""
        if self._before:
            self.choose(self._before, undoable=False)

    def choose(self, choice: Choice, undoable: bool = True) -> None:
        """The backbone is the same for all trackers."""
        others = {name: replace(old, weights=choice.weights) for name, old in self.by_name.items()}
        self._before = self.current if undoable else None
        self._name, self.by_name = choice.name, others | {choice.name: choice}
        self._preferences.set_choice(choice)
        self.changed.emit()
