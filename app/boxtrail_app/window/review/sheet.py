"""The contact sheet: a track's crops, a hundred to a page."""

import math
from bisect import bisect_left

from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QDialog, QHBoxLayout, QPushButton, QSpinBox, QVBoxLayout, QWidget

from boxtrail_app.window import theme
from boxtrail_app.window.canvas import painting
from boxtrail_app.window.review.crops import Crops, surround
from boxtrail_app.window.session import Session

PAGE = 100
REFRESH_MS = 200


class Grid(QWidget):
    def __init__(self, session: Session, crops: Crops) -> None:
        super().__init__()
        self._session, self._crops = session, crops
        self.frames: list[int] = []
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (crops.arrived, session.playhead.shown):
            signal.connect(self.update)

    def cell(self, at: int) -> QRectF:
        """The cells are as large as a full page allows."""
        side, columns = max(
            (min(self.width() / count, self.height() / math.ceil(PAGE / count)), count)
            for count in range(5, 26)
        )
        left = (self.width() - side * columns) / 2
        return QRectF(left + at % columns * side, at // columns * side, side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for at, frame in enumerate(self.frames):
                self._paint(painter, self.cell(at).adjusted(2, 2, -2, -2), frame)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for at, frame in enumerate(self.frames):
            if self.cell(at).contains(event.position()):
                self._session.playhead.seek(frame)
                self.window().close()  # It would hide the frame.

    def _paint(self, painter: QPainter, cell: QRectF, frame: int) -> None:
        track = self._session.track
        painter.fillRect(cell, QColor(theme.DARK.backdrop))
        if not ((entry := track.entries.get(frame)) and (crop := self._crops.ready.get(frame))):
            return
        (box, image), (*_, colour, line) = crop, painting.look_of(track, entry, frame)
        painter.drawImage(cell, image)
        zoom = cell.width() / surround(box).w
        outline = QRectF(0, 0, box.w * zoom, box.h * zoom)
        outline.moveCenter(cell.center())
        painter.setPen(QPen(QColor(colour), 1, line))
        painter.drawRect(outline)
        painting.paint_tag(painter, cell.left(), cell.bottom(), (str(frame), colour))
        if frame == self._session.playhead.frame or colour == theme.DARK.doubtful:
            painter.setPen(
                QPen(
                    QColor(theme.now().text if frame == self._session.playhead.frame else colour), 3
                )
            )
            painter.drawRect(cell)


class ContactSheet(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session, self._first = session, session.playhead.frame
        self.crops = Crops(session.video.reopen(), self)
        self.grid, self.caption = Grid(session, self.crops), theme.label(dim=True)
        self.every = QSpinBox(minimum=1, maximum=9999, prefix="One box in ")
        self.every.setSpecialValueText("Every box")
        self.back, self.on = QPushButton("Previous 100"), QPushButton("Next 100")
        top = QHBoxLayout()
        for button, key, pages in ((self.back, "PgUp", -1), (self.on, "PgDown", 1)):
            button.setShortcut(key)
            button.setAutoDefault(False)
            button.clicked.connect(lambda _=False, pages=pages: self._turn(pages))
            top.addWidget(button)
        top.addWidget(self.every)
        top.addWidget(self.caption, 1)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addWidget(self.grid, 1)
        self._timer = QTimer(self, singleShot=True, interval=REFRESH_MS)
        self._timer.timeout.connect(self._turn)
        self.every.valueChanged.connect(self._edited)
        self.crops.failed.connect(self.caption.setText)
        session.edited.connect(self._edited)
        session.selected.connect(self._edited)
        self.finished.connect(self._timer.stop)
        self.finished.connect(self.crops.close)
        self.resize((parent.screen().availableSize() * 0.9).boundedTo(QSize(1140, 720)))

    def present(self) -> None:
        """At the page with the frame that is on screen."""
        self._first = self._session.playhead.frame
        self.show()
        self.activateWindow()
        self._turn()

    def _edited(self) -> None:
        if self.isVisible() and not self._timer.isActive():
            self._timer.start()

    def _turn(self, pages: int = 0) -> None:
        entries = self._session.track.entries
        frames = entries.frames[entries.column("box")[:, 2] > 0][:: self.every.value()].tolist()
        self.setWindowTitle(f"Contact sheet of {self._session.track.name}")
        last = max(len(frames) - 1, 0) // PAGE
        page = min(max(min(bisect_left(frames, self._first) // PAGE, last) + pages, 0), last)
        self.grid.frames = shown = frames[page * PAGE : (page + 1) * PAGE]
        self._first = shown[0] if shown else 0
        self.back.setEnabled(page > 0)
        self.on.setEnabled(page < last)
        where = f"Page {page + 1} of {last + 1}. Click a crop to go to its frame. Pink is doubtful."
        self.caption.setText(where if shown else "There are no boxes yet.")
        self.crops.want({frame: entries[frame].box for frame in shown})
        self.grid.update()
