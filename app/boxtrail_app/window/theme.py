"""Colours. Those that carry meaning also differ in lightness or pattern."""

from typing import NamedTuple

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QLabel


class Colours(NamedTuple):
    backdrop: str
    panel: str
    raised: str
    line: str
    text: str
    dim: str
    disabled: str
    highlight: str
    keyframe: str
    tracked: str
    interpolated: str
    lost: str
    stale: str
    doubtful: str
    checked: str


DARK = Colours(
    *("#14161b", "#1f232b", "#2b303a", "#3d4452", "#e6e9ef", "#9aa3b2", "#5d6675", "#2f5f87"),
    *("#f5c842", "#56b4e9", "#4fd1a5", "#f2704b", "#aab1bd", "#ff5fb0", "#e3f2e6"),
)
"""What is drawn over the video has these colours in either theme."""
LIGHT = Colours(
    *("#ffffff", "#f1f3f6", "#dfe3e9", "#c4cad4", "#1b1f27", "#566070", "#a2aab7", "#bcdcf5"),
    *("#dd9f00", "#4aa3dc", "#3fbf97", "#d55e00", "#7d8694", "#c2187a", "#33404f"),
)
THEMES = {"dark": DARK, "light": LIGHT}
SHALLOW_BRANCHES = ("#56b4e9", "#3f86e0", "#4fd1c5", "#8aa2ff", "#2fae8f")
DEEP_BRANCHES = ("#f0a23c", "#e8788f", "#d9c94a", "#cc79d7", "#c98b5e")

STYLE = """
QToolBar {{ border: none; border-bottom: 1px solid {line}; padding: 4px 6px; spacing: 1px; }}
QToolBar::separator {{ background: {line}; width: 1px; margin: 5px 6px; }}
QToolButton {{ border: none; border-radius: 5px; padding: 5px 5px; }}
QToolButton:hover, QToolButton:checked {{ background: {line}; }}
QFileDialog QToolButton {{ background: #9aa3b2; padding: 2px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QStatusBar {{ border-top: 1px solid {line}; }}
QStatusBar::item {{ border: none; }}
QSplitter::handle, QMainWindow::separator {{ background: {line}; }}
QMainWindow::separator {{ width: 1px; height: 1px; }}
QCheckBox::indicator:unchecked {{ border: 1px solid {disabled}; background: {backdrop}; }}
QLabel[dim="true"] {{ color: {dim}; }}
Welcome QListWidget::item:hover {{ background: {raised}; }}
Timeline QScrollBar {{ background: {panel}; }}
Timeline QScrollBar::handle {{
    background: {disabled}; border-radius: 3px; margin: 2px; min-width: 24px; min-height: 16px;
}}
Timeline QScrollBar::add-line, Timeline QScrollBar::sub-line {{ width: 0; height: 0; }}
Timeline QScrollBar::add-page, Timeline QScrollBar::sub-page {{ background: none; }}
QPushButton[large="true"] {{
    padding: 10px 18px; border-radius: 6px; background: {raised}; border: 1px solid {line};
}}
QPushButton[large="true"]:hover, QPushButton[large="true"]:focus {{ border-color: {tracked}; }}
"""


def now() -> Colours:
    return LIGHT if QApplication.palette().window().color() == QColor(LIGHT.panel) else DARK


def apply(name: str) -> None:
    """Widgets that keep colours hear of it by a `PaletteChange` event."""
    application, colours, role = QApplication.instance(), THEMES[name], QPalette.ColorRole
    assert isinstance(application, QApplication)
    palette = QPalette(QColor(colours.raised), QColor(colours.panel))
    palette.setColor(role.Base, QColor(colours.backdrop))
    palette.setColor(role.Highlight, QColor(colours.highlight))
    palette.setColor(role.PlaceholderText, QColor(colours.disabled))
    for text in (role.WindowText, role.Text, role.ButtonText, role.HighlightedText):
        palette.setColor(text, QColor(colours.text))
        palette.setColor(QPalette.ColorGroup.Disabled, text, QColor(colours.disabled))
    application.setStyleSheet("")  # While one is set, widgets keep their old palette.
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setStyleSheet(STYLE.format(**colours._asdict()))


def icon(name: str, colour: str = "") -> QIcon:
    """One of Material Design's."""
    colours = {"color": colour or now().text, "color_disabled": now().disabled}
    return QIcon(qtawesome.icon(f"mdi6.{name}", **colours))


def label(text: str = "", dim: bool = False) -> QLabel:
    """A label that never reads a file name as markup."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText)
    widget.setProperty("dim", dim)
    return widget
