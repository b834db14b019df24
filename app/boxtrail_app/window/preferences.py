"""What the window remembers from one start to the next."""

from pathlib import Path

from PySide6.QtCore import QSettings

from boxtrail.files import data_folder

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

    def weights(self) -> Path | None:
        """The folder that the user chose, while it is still there."""
        name = str(self._file.value("weights", ""))
        return Path(name) if name and Path(name).is_dir() else None

    def set_weights(self, folder: Path) -> None:
        self._file.setValue("weights", str(folder))
