"""What Qt needs from a Linux system. Without it Qt aborts, so this is checked beforehand."""

import ctypes
import os
import shutil
import subprocess
import sys

from boxtrail.errors import BoxtrailError

# Each library, and the Debian or Ubuntu package that holds it.
ALWAYS = {
    "libglib-2.0.so.0": "libglib2.0-0",
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libdbus-1.so.3": "libdbus-1-3",
}
FOR_X11 = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _install(packages: list[str]) -> None:
    """As root, or through sudo, which asks for the password where there is a terminal."""
    sudo = [] if os.geteuid() == 0 else ["sudo"] if sys.stdin.isatty() else ["sudo", "-n"]
    if all(map(shutil.which, ["apt-get", *sudo[:1]])):
        print(f"Installing Qt's system libraries: {' '.join(packages)}", file=sys.stderr)
        for command in (["update"], ["install", "--yes", *packages]):
            subprocess.call([*sudo, "apt-get", "-qq", *command], stdout=sys.stderr)


def require_libraries(needed: dict[str, str], install: bool) -> None:
    missing = {library: package for library, package in needed.items() if not _loads(library)}
    if missing and install:
        _install(list(missing.values()))
        require_libraries(missing, install=False)
    elif missing:
        raise BoxtrailError(
            f"The window needs {', '.join(missing)}. On Debian or Ubuntu, run: "
            f"sudo apt-get install {' '.join(missing.values())}"
        )


def require_desktop() -> None:
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM")
    if not (platform or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise BoxtrailError(
            "There is no screen to open the window on. Start Boxtrail from a desktop, "
            "or use `boxtrail track`, which needs none."
        )
    needed = ALWAYS | FOR_X11 if platform in (None, "", "xcb") else ALWAYS
    require_libraries(needed, install="BOXTRAIL_INSTALL_LIBRARIES" in os.environ)


if __name__ == "__main__" and sys.platform == "linux":
    try:
        require_libraries(ALWAYS, install=True)
    except BoxtrailError as error:
        sys.exit(str(error))
