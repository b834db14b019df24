"""Annotation files. Only a format's own module knows where it starts counting."""

from pathlib import Path

from boxtrail.errors import FormatError
from boxtrail.formats import alov, coco, cvat, got10k, label_studio, lasot, mot, otb, voc, vot, yolo
from boxtrail.formats.format import Format

MODULES = alov, otb, vot, got10k, lasot, mot, cvat, yolo, coco, voc, label_studio
FORMATS: dict[str, Format] = {module.FORMAT.name: module.FORMAT for module in MODULES}


def format_by_suffix(path: Path) -> Format | None:
    """The format that a suffix stands for by itself; many formats share .txt, .xml and .json."""
    return alov.FORMAT if path.suffix.lower() == alov.FORMAT.suffix else None


def format_named(name: str) -> Format:
    """In any letter case, with or without its hyphen."""
    plain = name.lower().replace("-", "").replace("_", "").replace(" ", "")
    for form in FORMATS.values():
        if form.name.replace("-", "") == plain:
            return form
    raise FormatError(f"There is no format '{name}'. Use one of {', '.join(FORMATS)}.")


def format_for(path: Path, name: str | None = None) -> Format:
    """The named format, or the one that the suffix stands for."""
    if form := format_by_suffix(path) if name is None else format_named(name):
        return form
    raise FormatError(
        f"The name {path.name} gives no format. Add --format with one of {', '.join(FORMATS)}."
    )
