"""The notices of all that a bundle holds besides Boxtrail."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

HEAD = Path(__file__).with_name("notices-head.txt")
LICENCE = re.compile(r"(licen[sc]e|copying|notice)(?!.*\.pyc?$)", re.I)


def write_notices(path: Path, sources: Iterable[str]) -> None:
    """`sources` are the files that went into the bundle."""
    files = {os.path.realpath(source) for source in sources if source}
    sections = {**dict(_packages(files)), **dict(_python()), **dict(_system_libraries(files))}
    texts = (f"{'=' * 79}\n{name}\n{'=' * 79}\n{text}\n" for name, text in sections.items())
    path.write_text("\n".join([HEAD.read_text(encoding="utf-8"), *texts]), encoding="utf-8")


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _packages(files: set[str]) -> Iterator[tuple[str, str]]:
    for package in sorted(metadata.distributions(), key=lambda package: package.name.lower()):
        own = [Path(str(file.locate())) for file in package.files or ()]
        if package.name != "boxtrail" and not files.isdisjoint(map(os.path.realpath, own)):
            about = package.metadata.json
            terms = about.get("license_expression") or about.get("license") or "as below"
            homes = [*about.get("project_url", []), about.get("home_page", "")]
            texts = (_text(file) for file in own if LICENCE.match(file.name) and file.is_file())
            lines = [f"Licence: {terms}", *filter(None, homes), *dict.fromkeys(texts)]
            yield f"{package.name} {package.version}", "\n".join(map(str, lines))


def _python() -> Iterator[tuple[str, str]]:
    places = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    texts = (_text(file) for place in places for file in place.glob("LICENSE.txt"))
    yield f"Python {sys.version.split()[0]}", next(texts, "Licence: PSF-2.0")


def _system_libraries(files: set[str]) -> Iterator[tuple[str, str]]:
    """Those of the machine that built the bundle. Debian and Ubuntu can tell their terms."""
    libraries = sorted(file for file in files if re.match(r"(/usr)?/lib(64)?/.*\.so", file))
    if libraries:
        yield "System libraries", "\n".join(Path(file).name for file in libraries)
    if libraries and shutil.which("dpkg"):
        patterns = [f"*/{Path(file).name}" for file in libraries]
        owners = subprocess.run(["dpkg", "-S", *patterns], capture_output=True, text=True).stdout
        for name in sorted({line.partition(":")[0] for line in owners.splitlines()}):
            if (terms := Path("/usr/share/doc", name, "copyright")).exists():
                yield name, _text(terms)
        for name in ("GPL-2", "GPL-3", "LGPL-2.1", "LGPL-3"):
            yield name, _text(Path("/usr/share/common-licenses", name))
