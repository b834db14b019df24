"""The window."""

from pathlib import Path

from boxtrail_app.system import require_desktop


def launch(path: Path | None) -> int:
    """Show the window until it is closed; returns the exit status."""
    require_desktop()
    from boxtrail_app.window.application import start

    application, _window = start(path)
    return application.exec()
