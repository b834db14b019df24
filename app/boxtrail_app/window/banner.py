"""A strip that tells the user something without taking the keyboard."""

from enum import Enum

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton, QWidget

from boxtrail_app.window import theme


class Tone(Enum):
    NEWS = "#1f4a66"
    WARNING = "#66501a"
    ERROR = "#7a2e2a"


class Banner(QFrame):
    """It floats over its page's foot, so it neither hides the picture nor shifts it."""

    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        self._page = page
        page.installEventFilter(self)
        self.label = theme.label()
        self.label.setWordWrap(True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        dismiss = QToolButton()
        dismiss.setText("Dismiss")
        dismiss.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        dismiss.clicked.connect(self.hide)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 4, 6, 4)
        layout.addWidget(self.label, 1)
        layout.addWidget(dismiss)
        self.hide()

    def tell(self, text: str, tone: Tone) -> None:
        self.label.setText(text)
        if text:
            self.setStyleSheet(f"Banner {{ background: {tone.value}; }}")
            self._fit()
            self.raise_()
        self.setVisible(bool(text))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        return False

    def _fit(self) -> None:
        width = self._page.width()
        height = self.heightForWidth(width)
        self.setGeometry(0, self._page.height() - height, width, height)
