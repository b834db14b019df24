"""Colours. Those that carry meaning also differ in lightness or pattern."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QLabel

BACKDROP, PANEL, RAISED, LINE = "#14161b", "#1f232b", "#2b303a", "#3d4452"
TEXT, DIM, DISABLED = "#e6e9ef", "#9aa3b2", "#5d6675"
KEYFRAME, TRACKED, INTERPOLATED, LOST, STALE = "#f5c842", "#56b4e9", "#4fd1a5", "#f2704b", "#aab1bd"
DOUBTFUL, CHECKED = "#ff5fb0", "#e3f2e6"
SHALLOW_BRANCHES = ("#56b4e9", "#3f86e0", "#4fd1c5", "#8aa2ff", "#2fae8f")
DEEP_BRANCHES = ("#f0a23c", "#e8788f", "#d9c94a", "#cc79d7", "#c98b5e")

STYLE = f"""
QToolBar {{ border: none; border-bottom: 1px solid {LINE}; padding: 4px 6px; spacing: 2px; }}
QToolBar::separator {{ background: {LINE}; width: 1px; margin: 5px 7px; }}
QToolButton {{ border: none; border-radius: 5px; padding: 5px 7px; }}
QToolButton:hover, QToolButton:checked {{ background: {LINE}; }}
QFileDialog QToolButton {{ background: {DIM}; padding: 2px; }}
QStatusBar {{ border-top: 1px solid {LINE}; }}
QStatusBar::item {{ border: none; }}
QSplitter::handle {{ background: {LINE}; }}
QDockWidget::close-button, QDockWidget::float-button {{ background: {DIM}; border-radius: 3px; }}
QCheckBox::indicator:unchecked {{ border: 1px solid {DISABLED}; background: {BACKDROP}; }}
QLabel[dim="true"] {{ color: {DIM}; }}
QPushButton[large="true"] {{
    padding: 10px 18px; border-radius: 6px; background: {RAISED}; border: 1px solid {LINE};
}}
QPushButton[large="true"]:hover, QPushButton[large="true"]:focus {{ border-color: {TRACKED}; }}
"""


def apply(application: QApplication) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(RAISED), QColor(PANEL))
    palette.setColor(role.Base, QColor(BACKDROP))
    palette.setColor(role.Highlight, QColor("#2f6f9f"))
    for text in (role.WindowText, role.Text, role.ButtonText, role.HighlightedText):
        palette.setColor(text, QColor(TEXT))
        palette.setColor(QPalette.ColorGroup.Disabled, text, QColor(DISABLED))
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(STYLE)


def label(text: str = "", dim: bool = False) -> QLabel:
    """A label that never reads a file name as markup."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText)
    widget.setProperty("dim", dim)
    return widget
