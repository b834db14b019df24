"""What the window remembers from one start to the next."""

import json
from dataclasses import asdict
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from boxtrail.errors import BoxtrailError
from boxtrail.files import data_folder
from boxtrail.tracking.registry import TRACKERS, Choice
from boxtrail.tracking.variants import Variant
from boxtrail_app.window.keys import MAPS, KeyMap

RECENT = 6


class Preferences:
    def __init__(self) -> None:
        self._file = QSettings(str(data_folder() / "settings.ini"), QSettings.Format.IniFormat)

    def recent(self) -> list[Path]:
        names = self._file.value("recent", [], list)
        return [Path(name) for name in names] if isinstance(names, list) else []

    def add_recent(self, path: Path) -> None:
        paths = [path, *(other for other in self.recent() if other != path)]
        self._file.setValue("recent", [str(path) for path in paths[:RECENT]])

    def theme(self) -> str:
        return "light" if self._file.value("theme") == "light" else "dark"

    def set_theme(self, name: str) -> None:
        self._file.setValue("theme", name)

    def layout(self, part: str) -> QByteArray:
        """As Qt saved it, or nothing."""
        state = self._file.value(f"layout/{part}")
        return state if isinstance(state, QByteArray) else QByteArray()

    def set_layout(self, **parts: QByteArray) -> None:
        for part, state in parts.items():
            self._file.setValue(f"layout/{part}", state)

    def key_map(self) -> KeyMap:
        try:
            name, own = json.loads(str(self._file.value("keys")))
            return KeyMap(
                name if name in MAPS else KeyMap.name, {a: str(k) for a, k in own.items()}
            )
        except (AttributeError, TypeError, ValueError):
            return KeyMap()

    def set_key_map(self, keys: KeyMap) -> None:
        self._file.setValue("keys", json.dumps([keys.name, keys.own]))

    def export_format(self) -> str:
        return str(self._file.value("export", ""))

    def set_export_format(self, name: str) -> None:
        self._file.setValue("export", name)

    def tracker(self) -> str:
        name = str(self._file.value("tracker", ""))
        return name if name in TRACKERS else Choice.name

    def choice(self, name: str) -> Choice:
        """As the user last set this tracker, less any file that is no longer there."""
        weights, heads = self._path("weights"), self._path(f"{name}/heads")
        try:
            preset, seed, variant = json.loads(str(self._file.value(f"{name}/settings")))
            variant["branches"] = variant["branches"] and tuple(variant["branches"])
            return Choice(name, preset, Choice.device, seed, weights, heads, Variant(**variant))
        except (BoxtrailError, LookupError, TypeError, ValueError):
            return Choice(name, weights=weights)

    def set_choice(self, choice: Choice) -> None:
        settings = json.dumps([choice.preset, choice.seed, asdict(choice.variant)])
        self._file.setValue("tracker", choice.name)
        self._file.setValue("weights", str(choice.weights or ""))
        self._file.setValue(f"{choice.name}/heads", str(choice.heads or ""))
        self._file.setValue(f"{choice.name}/settings", settings)

    def _path(self, key: str) -> Path | None:
        name = str(self._file.value(key, ""))
        return Path(name) if name and Path(name).exists() else None
