"""PyInstaller's recipe, for whichever torch is installed. bundle.py runs it."""

import os
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from boxtrail.tracking.weights import SOURCES, find_weights
from boxtrail.video.base import no_progress
from boxtrail_resources import BACKBONES

sys.path.insert(0, SPECPATH)
from notices import write_notices
from slimming import UNUSED_PACKAGES, cut_down, is_used

work = Path(workpath)
analysis = Analysis(
    [os.path.join(SPECPATH, "launch.py")],
    hiddenimports=[*collect_submodules("boxtrail"), *collect_submodules("boxtrail_app")],
    datas=[*collect_data_files("boxtrail_resources"), *copy_metadata("boxtrail")],
    excludes=UNUSED_PACKAGES.split(),
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
)
for name, source in SOURCES.items():
    cut_down(find_weights(None, no_progress, name), cut := work / source.file)
    analysis.datas.append((f"boxtrail_resources/{BACKBONES.name}/{cut.name}", str(cut), "DATA"))
binaries, datas = (
    [item for item in items if is_used(item[0])] for items in (analysis.binaries, analysis.datas)
)
write_notices(
    work / "THIRD-PARTY-NOTICES.txt",
    [source for _, source, _ in (*analysis.pure, *binaries, *datas)],
)
archive, icon = PYZ(analysis.pure), None if sys.platform == "linux" else os.environ["BOXTRAIL_ICON"]
# On Windows a program either has a console or has none.
names = {"boxtrail": True} | ({"boxtrail-window": False} if sys.platform == "win32" else {})
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in names.items()
]
COLLECT(*programs, binaries, datas, name="boxtrail")
