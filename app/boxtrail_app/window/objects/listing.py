"""The list of objects, with each one's lock and eye."""

from functools import lru_cache

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTableView

from boxtrail.document.spans import span_text
from boxtrail.document.track import Track
from boxtrail_app.window import theme
from boxtrail_app.window.commands import objects
from boxtrail_app.window.keys import key
from boxtrail_app.window.session import Session

NAME, FRAMES, LOCK, EYE = range(4)
Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
_icon = lru_cache(theme.icon)


class Model(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.tracks: list[Track] = []

    def take(self, tracks: list[Track]) -> None:
        if len(tracks) == len(self.tracks):
            self.tracks = tracks
        else:
            self.beginResetModel()
            self.tracks = tracks
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.tracks)

    def columnCount(self, parent: Index = ROOT) -> int:
        return EYE + 1

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if role not in (Role.DisplayRole, Role.DecorationRole, Role.ToolTipRole):
            return None
        track, column = self.tracks[index.row()], index.column()
        if role == Role.ToolTipRole:
            return {LOCK: f"Lock ({key('lock')})", EYE: f"Hide ({key('hide')})"}.get(column)
        if role == Role.DisplayRole:
            return track.name if column == NAME else _extent(track) if column == FRAMES else None
        if column in (LOCK, EYE):
            on = track.locked if column == LOCK else track.hidden
            names = ("lock-open-outline", "lock") if column == LOCK else ("eye-outline", "eye-off")
            return _icon(names[on], theme.now().text if on else theme.now().dim)
        return QColor(track.colour) if column == NAME else None


def _extent(track: Track) -> str:
    frames = track.entries.frames[~track.absent]
    return span_text(range(frames[0], frames[-1] + 1)) if len(frames) else ""


class ObjectList(QTableView):
    def __init__(self, session: Session) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self._session, self._model = session, Model(self)
        self.setModel(self._model)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The keys stay with the video.
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setMinimumHeight(50)
        across, down = self.horizontalHeader(), self.verticalHeader()
        across.hide()
        down.hide()
        down.setDefaultSectionSize(24)
        across.setMinimumSectionSize(20)
        across.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        widest = self.fontMetrics().horizontalAdvance(f"{session.length}–{session.length}") + 12
        for column, width in ((FRAMES, widest), (LOCK, 24), (EYE, 24)):
            across.resizeSection(column, width)
        self.clicked.connect(self._clicked)
        self.doubleClicked.connect(self._visit)
        session.edited.connect(self._refresh)
        session.selected.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        tracks, selected = self._session.document.tracks, self._session.track.id
        self._model.take(list(tracks.values()))
        if selected not in tracks:
            self.clearSelection()
        elif (row := list(tracks).index(selected)) not in [i.row() for i in self.selectedIndexes()]:
            self.selectRow(row)
        self.viewport().update()

    def _clicked(self, index: QModelIndex) -> None:
        track = self._model.tracks[index.row()]
        self._session.select(track.id)
        if index.column() in (LOCK, EYE):
            toggle = objects.toggle_lock if index.column() == LOCK else objects.toggle_hidden
            toggle(self._session, track)

    def _visit(self, index: QModelIndex) -> None:
        """Go to its first box."""
        if index.column() in (LOCK, EYE):
            self._clicked(index)
        else:
            track = self._model.tracks[index.row()]
            self._session.playhead.seek(int(track.entries.frames[track.absent.argmin()]))
