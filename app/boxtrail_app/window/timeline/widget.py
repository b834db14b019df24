"""The timeline, which scrubs, zooms, and selects objects and frames."""

from PySide6.QtCore import QEvent, QRect, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPixmap,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QScrollBar, QWidget

from boxtrail_app.window import theme
from boxtrail_app.window.session import Session
from boxtrail_app.window.timeline.axis import BUSY_MS, LEFT, NOTCH, RIGHT, FrameAxis, inner
from boxtrail_app.window.timeline.painting import ROW, RULER, Painter

BAR = 10
KEY = """Drag to scrub. Shift+drag selects frames. Ctrl+wheel zooms.
Yellow: keyframe. Blue: tracked. Green: interpolated. Orange: lost. Grey: awaits repair.
Pink: doubtful, the taller the more. White or slate: checked. Split: occluded. Hatched: outside.
A line under the ruler: complete."""


class Timeline(QWidget):
    def __init__(self, session: Session, axis: FrameAxis) -> None:
        super().__init__()
        self._session, self.axis = session, axis
        self._picture: QPixmap | None = None
        """All but the playhead and the selection, so that scrubbing paints little."""
        self._selecting_from: int | None = None
        self._scrubbing = False
        self.down = QScrollBar(Qt.Orientation.Vertical, self)
        self.across = QScrollBar(Qt.Orientation.Horizontal, self)
        self.setMinimumHeight(RULER + ROW + BAR)
        self.setToolTip(KEY)
        self.down.valueChanged.connect(self._outdate)
        self.across.valueChanged.connect(lambda start: axis.show(start, len(axis.frames)))
        axis.changed.connect(self._outdate)
        self._later = QTimer(self, singleShot=True, interval=BUSY_MS)
        self._later.timeout.connect(self._outdate)
        session.edited.connect(self._edited)
        session.selected.connect(self._show_selected)
        session.playhead.shown.connect(self.update)
        session.playhead.steered.connect(self.update)

    @property
    def _rows(self) -> int:
        return max((self.height() - RULER - BAR) // ROW, 1)

    @property
    def full_height(self) -> int:
        """With room for every lane."""
        return RULER + ROW * max(len(self._session.document.tracks), 1) + BAR

    def x_of(self, frame: float) -> float:
        return self.axis.x_of(frame, self.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        self._picture = self._picture or self._painted()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._picture)
            over, tint = (
                Painter(painter, self.axis, self.width(), theme.now()),
                QColor(theme.now().text),
            )
            tint.setAlpha(70)
            painter.fillRect(over.area(self._session.span, 0, self.height()), tint)
            over.playhead(self._session.playhead.wanted, self.height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.down.setGeometry(QRect(self.width() - RIGHT + 2, RULER, BAR, self._rows * ROW))
        self.across.setGeometry(QRect(LEFT, self.height() - BAR, inner(self.width()), BAR))
        self._outdate()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.DevicePixelRatioChange):
            self._picture = None
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        plain = not (event.modifiers() or abs(turn.x()) > abs(turn.y()))
        if plain and self.down.maximum() and event.position().y() > RULER:
            self.down.setValue(self.down.value() - round(2 * turn.y() / NOTCH))
        else:
            self.axis.wheel(event, self.width())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        session, (x, y) = self._session, (event.position().x(), event.position().y())
        row, numbers = int((y - RULER) // ROW), list(session.document.tracks)[self.down.value() :]
        if 0 <= row < min(len(numbers), self._rows) and not session.playhead.held:
            session.select(numbers[row])
        selecting = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        self._selecting_from = self.axis.frame_at(x, self.width()) if selecting else None
        self._scrubbing = x >= LEFT - RIGHT / 2
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._scrubbing:
            frame = self.axis.frame_at(event.position().x(), self.width())
            self._session.playhead.seek(frame)
            if (start := self._selecting_from) is not None:
                self._session.select_span(range(min(start, frame), max(start, frame) + 1))

    def _painted(self) -> QPixmap:
        session, scale, colours = self._session, self.devicePixelRatioF(), theme.now()
        picture = QPixmap(self.size() * scale)
        picture.setDevicePixelRatio(scale)
        picture.fill(colours.panel)
        tracks = list(session.document.tracks.values())[self.down.value() :][: self._rows]
        with QPainter(picture) as painter:
            painter.setFont(self.font())
            paint = Painter(painter, self.axis, self.width(), colours)
            paint.ruler(session.document.complete)
            paint.lanes(tracks or [session.track], session.track.id if tracks else 0)
        return picture

    def _show_selected(self) -> None:
        self._outdate()
        numbers = list(self._session.document.tracks)
        if (selected := self._session.track.id) in numbers:
            row = numbers.index(selected)
            self.down.setValue(min(max(self.down.value(), row - self._rows + 1), row))

    def _edited(self) -> None:
        if not self._session.runs.taking:
            self._outdate()
        elif not self._later.isActive():
            self._later.start()

    def _outdate(self) -> None:
        frames, count = self.axis.frames, len(self._session.document.tracks)
        for bar, first, page, total in (
            (self.down, self.down.value(), self._rows, count),
            (self.across, frames.start, len(frames), self.axis.length),
        ):
            bar.blockSignals(True)
            bar.setRange(0, max(total - page, 0))
            bar.setPageStep(page)
            bar.setValue(first)
            bar.blockSignals(False)
            bar.setVisible(total > page)
        self._picture = None
        self.update()
