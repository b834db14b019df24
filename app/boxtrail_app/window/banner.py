"""A strip that tells the user something without taking the keyboard."""

from collections.abc import Callable
from enum import Enum

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton, QWidget

from boxtrail_app.window import theme

STYLE = """
Banner {{ background: {back}; }}
QLabel, QToolButton {{ color: {text}; }}
QToolButton {{ border: 1px solid {dim}; padding: 2px 8px; }}
QToolButton:hover {{ background: {line}; }}
"""


class Tone(Enum):
    NEWS = "#1f4a66"
    WARNING = "#66501a"
    ERROR = "#7a2e2a"


class Banner(QFrame):
    """It floats over its page's foot, so it neither hides the picture nor shifts it."""

    covering = Signal(int)  # how much of the page, in pixels

    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        self._page = page
        page.installEventFilter(self)
        self.label = theme.label()
        self.label.setWordWrap(True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.cure, dismiss = QToolButton(), QToolButton()
        self._cure: Callable[[], None] = self.hide
        dismiss.setText("Dismiss")
        self.cure.clicked.connect(lambda: self._cure())
        layout = QHBoxLayout(self)
        layout.setContentsMargins(12, 4, 6, 4)
        layout.addWidget(self.label, 1)
        for button in (self.cure, dismiss):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.clicked.connect(self.hide)
            layout.addWidget(button)
        self.hide()

    def tell(
        self, text: str, tone: Tone, cure: tuple[str, Callable[[], None]] | None = None
    ) -> None:
        """`cure` is a button's word, and what it does."""
        self.label.setText(text)
        if text:
            word, self._cure = cure or ("", self.hide)
            self.cure.setText(word)
            self.cure.setVisible(bool(cure))
            if (
                style := STYLE.format(back=tone.value, **theme.DARK._asdict())
            ) != self.styleSheet():
                self.setStyleSheet(style)
            self._fit()
            self.raise_()
        self.setVisible(bool(text))

    def setVisible(self, visible: bool) -> None:
        super().setVisible(visible)
        self.covering.emit(self.height() * visible)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit()
        return False

    def _fit(self) -> None:
        width = self._page.width()
        height = self.heightForWidth(width)
        self.setGeometry(0, self._page.height() - height, width, height)
        self.covering.emit(height * self.isVisible())
