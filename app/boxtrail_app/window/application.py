"""Starting Qt."""

import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, QTimer, QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from boxtrail_app.window import theme
from boxtrail_app.window.main_window import MainWindow
from boxtrail_app.window.preferences import Preferences
from boxtrail_resources import ICON


def _create_application() -> QApplication:
    """Qt aborts when it cannot reach the screen; end with its first complaint instead."""
    complaints: list[str] = []

    def hear(kind: QtMsgType, _: QMessageLogContext, message: str) -> None:
        complaints.append(message.strip())
        if kind == QtMsgType.QtFatalMsg:
            cure = "Check DISPLAY and QT_QPA_PLATFORM."
            print(f"Error: The window cannot open ({complaints[0]}). {cure}", file=sys.stderr)
            os._exit(1)

    previous = qInstallMessageHandler(hear)
    application = QApplication(["Boxtrail"])
    qInstallMessageHandler(previous)
    return application


def start(path: Path | None) -> tuple[QApplication, MainWindow]:
    application = QApplication.instance()
    if not isinstance(application, QApplication):
        application = _create_application()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: QTimer.singleShot(0, QApplication.closeAllWindows))
        # Python runs signal handlers only when Qt calls back into it.
        ticker = QTimer(application, interval=250)
        ticker.timeout.connect(lambda: None)
        ticker.start()
    application.setWindowIcon(QIcon(str(ICON)))
    preferences = Preferences()
    theme.apply(preferences.theme())
    window = MainWindow(preferences)
    window.show()
    if path:
        window.open(path)
    return application, window
