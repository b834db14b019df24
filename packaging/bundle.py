"""Build the one-folder bundle and its archive, for this system and the torch that is installed."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from boxtrail.errors import BoxtrailError
from boxtrail.tracking.weights import SOURCES, find_weights
from boxtrail.video.base import no_progress
from boxtrail_app.system import ALWAYS, FOR_X11, require_libraries
from boxtrail_resources import ICON
from slimming import strip

HERE = Path(__file__).resolve().parent
ICON_SIDE = 256


def draw_icon(path: Path) -> None:
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    image = QImage(ICON_SIDE, ICON_SIDE, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    image.save(str(path))


def build(out: Path) -> Path:
    if sys.platform == "linux":  # PyInstaller copies these in, and silently does without them.
        require_libraries(ALWAYS | FOR_X11, install="BOXTRAIL_INSTALL_LIBRARIES" in os.environ)
    for name in SOURCES:
        find_weights(None, no_progress, name)
    folder = out / "boxtrail"
    with tempfile.TemporaryDirectory() as scratch:
        draw_icon(icon := Path(scratch) / "boxtrail.png")
        places = ["--distpath", str(out), "--workpath", scratch, str(HERE / "boxtrail.spec")]
        command = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=WARN", *places]
        if subprocess.call(command, env=os.environ | {"BOXTRAIL_ICON": str(icon)}):
            raise BoxtrailError("PyInstaller failed. See its message above.")
        strip(folder)
        beside = [icon, HERE.parent / "LICENSE", Path(scratch) / "boxtrail/THIRD-PARTY-NOTICES.txt"]
        if sys.platform == "linux":
            beside += [HERE / "boxtrail.desktop", HERE / "add-to-menu"]
        for file in beside:
            shutil.copy(file, folder)
    return folder


def pack(folder: Path) -> Path:
    """A tar keeps links and the right to run, which Windows has no use for."""
    import torch

    gpu = "-cuda" if torch.version.cuda else ""
    system = f"{platform.system()}-{platform.machine()}".lower().replace("darwin", "macos")
    name = folder.with_name(f"boxtrail-{metadata.version('boxtrail')}-{system}{gpu}")
    kind = "zip" if sys.platform == "win32" else "gztar"
    return Path(shutil.make_archive(str(name), kind, folder.parent, folder.name))


def megabytes(path: Path) -> int:
    return round(sum(file.lstat().st_size for file in (path, *path.rglob("*"))) / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=HERE.parent / "dist")
    parser.add_argument("--no-archive", action="store_true")
    args = parser.parse_args()
    try:
        folder = build(args.out.absolute())
    except BoxtrailError as error:
        sys.exit(f"Error: {error}")
    for made in (folder,) if args.no_archive else (folder, pack(folder)):
        print(f"{made}: {megabytes(made)} MB")


if __name__ == "__main__":
    main()
