"""Actions that change the window's looks, or bring a panel forward."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray

from boxtrail_app.window import theme
from boxtrail_app.window.session import Session

if TYPE_CHECKING:
    from boxtrail_app.window.main_window import MainWindow


def toggle_theme(window: "MainWindow") -> None:
    window.preferences.set_theme("dark" if theme.now() is theme.LIGHT else "light")
    theme.apply(window.preferences.theme())
    window.controls.restyle()


def reset_layout(window: "MainWindow") -> None:
    window.docks.reset()
    window.views.take_sizes(QByteArray())


def edit_label(window: "MainWindow") -> None:
    window.docks.show(window.docks.objects)
    window.views.objects.details.label.begin()


def fill(window: "MainWindow", how: Callable[[Session, bool], None], anew: bool) -> None:
    how(window.session, anew)
    if window.session.runs.request:
        _show_review(window)


def step_review(window: "MainWindow", direction: int) -> None:
    if not (window.session.playhead.held or window.opener.busy):
        _show_review(window)
        window.tour.step(direction)


def _show_review(window: "MainWindow") -> None:
    """Not in front of the inspector."""
    if window.docks.inspector.visibleRegion().isEmpty():
        window.docks.show(window.docks.review)
