"""The window."""

import sys
from pathlib import Path

from boxtrail_app.system import require_desktop


def launch(path: Path | None) -> int:
    """Show the window until it is closed; returns the exit status."""
    require_desktop()
    if sys.platform == "win32":
        import torch  # noqa: F401  (There its DLLs can fail to load after Qt's: pytorch#166628.)
    from boxtrail_app.window.application import start

    application, _window = start(path)
    return application.exec()
