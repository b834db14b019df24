"""The panel of objects."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QToolButton, QVBoxLayout, QWidget

from boxtrail_app.window.objects.details import Details
from boxtrail_app.window.objects.listing import ObjectList
from boxtrail_app.window.session import Session

MAX_DETAILS = 150


class ObjectPanel(QWidget):
    def __init__(self, session: Session, tools: list[QToolButton]) -> None:
        super().__init__()
        self.list = ObjectList(session)
        self.details: Details = Details(session)
        self._scroll = QScrollArea(widgetResizable=True)
        self._scroll.setFrameShape(QFrame.Shape.NoFrame)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._scroll.setWidget(self.details)
        buttons, layout = QHBoxLayout(), QVBoxLayout(self)
        buttons.setSpacing(0)
        for tool in tools:
            buttons.addWidget(tool)
        buttons.insertStretch(len(tools) - 1)
        layout.setContentsMargins(8, 2, 8, 6)
        layout.setSpacing(4)
        layout.addLayout(buttons)
        layout.addWidget(self.list, 1)
        layout.addWidget(self._scroll)
        for signal in (session.edited, session.selected):
            signal.connect(self._fit)
        self._fit()

    def sizeHint(self) -> QSize:
        return QSize(280, 380)

    def _fit(self) -> None:
        row = self.details.label.sizeHint().height() + 4
        self._scroll.setFixedHeight(min(row * (len(self.details.fields) + 1) + 4, MAX_DETAILS))
