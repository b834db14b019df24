"""Which files at a path hold the boxes, and in which format."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from boxtrail.errors import FormatError
from boxtrail.formats import FORMATS, alov, format_by_suffix, format_named, mot, voc, yolo
from boxtrail.formats.disk import MAX_BYTES_OF_MANY, beside, inside, read_text
from boxtrail.formats.format import Format, Kind
from boxtrail.formats.images import files_under
from boxtrail.formats.markup import read_json, read_xml
from boxtrail.formats.notes import Notes
from boxtrail.formats.questions import Unclear
from boxtrail.formats.regions import ABSENT_AT
from boxtrail.formats.rows import Row, rows_in
from boxtrail.video.base import natural

SUFFIXES = ".ann", ".txt", ".csv", ".xml", ".json"
COMPANIONS = {"seqinfo.ini", "labels.txt", "meta_info.ini", "nlp.txt", "sequence", "obj.data"}
COMPANIONS |= {*ABSENT_AT, "cut_by_image.label", *yolo.NAME_LISTS}
"""Each of these, like a YAML file, stands for the data set in its folder."""
SAMPLED_ROWS = 200


class Source(NamedTuple):
    form: Format
    main: Path


def sources_at(path: Path, name: str | None) -> list[Source]:
    """One or, for a folder with a file or a folder for each object, several."""
    if not path.exists():
        raise FormatError(f"There is no {path}. Check the path.")
    named = format_named(name) if name else None
    if path.name.lower() in COMPANIONS or path.suffix.lower() in (".yaml", ".yml"):
        path = path.parent
    main = _main_in(path, named) if path.is_dir() else path
    if main and main.is_file():
        return [Source(named or recognised(main), main)]
    folder = main or path
    for form, suffix in ((voc.FORMAT, ".xml"), (yolo.FORMAT, ".txt")):
        if named is form or (not named and _is_folder_of(folder, suffix, form)):
            return [Source(form, folder)]
    children = sorted((each for each in folder.glob("*") if each.name[0] != "."), key=natural)
    mains = [each if each.is_file() else _main_in(each, named) for each in children]
    files = [each for each in mains if each and each.suffix.lower() in SUFFIXES]
    found = [Source(named or recognised(file), file) for file in files]
    if len(found) == 1 or (found and all(form.kind is Kind.ONE_OBJECT for form, _ in found)):
        return found
    several = (
        "several annotation files. Choose one"
        if found
        else "no annotation file that Boxtrail knows"
    )
    raise FormatError(f"{path} has {several}.")


def _main_in(folder: Path, named: Format | None) -> Path | None:
    places = (place for form in ([named] if named else FORMATS.values()) for place in form.mains)
    return next(filter(None, (inside(folder, place) for place in places)), None)


def _is_folder_of(folder: Path, suffix: str, form: Format) -> bool:
    if notes := Notes.beside(folder):
        return notes.format == form.name
    files = (file for file in files_under(folder, suffix) if file.name.lower() not in COMPANIONS)
    first = next((f for f in files if f.stat().st_size and f.name not in yolo.NO_LABELS), None)
    try:
        return first is not None and recognised(first) is form
    except FormatError:
        if folder.name.lower() in map(str.lower, form.mains):
            raise
        return False


def recognised(file: Path) -> Format:
    if form := format_by_suffix(file):
        return form
    if notes := Notes.beside(file):
        return format_named(notes.format)
    names = _by_markup(file) or _by_company(file) or _by_rows(file)
    if len(names) > 1:
        titles = ", ".join(FORMATS[name].title for name in names)
        cause = f"{file.name} fits formats that would place its boxes differently: {titles}."
        raise Unclear(cause, "format", names)
    if not names:
        raise FormatError(f"{file.name} is in none of the formats {', '.join(FORMATS)}.")
    return FORMATS[names[0]]


def _by_markup(file: Path) -> list[str]:
    suffix = file.suffix.lower()
    if suffix in (".txt", ".csv"):
        return []
    text = read_text(file, MAX_BYTES_OF_MANY)
    opening = text[:4096].lstrip()[:1]
    if suffix == ".xml" or opening == "<":
        root = re.search(r"<(annotations?)[\s>/]", text[:4096])
        if (tag := root[1] if root else read_xml(file).tag) in ("annotations", "annotation"):
            return ["cvat" if tag == "annotations" else "voc"]
        raise FormatError(f"{file.name} is XML, but neither CVAT's nor Pascal VOC's.")
    if suffix == ".json" or opening in ("{", "["):
        if '"categories"' in text and '"images"' in text:
            return ["coco"]
        if '"sequence"' in text or '"result"' in text:
            return ["label-studio"]
        read_json(file)  # A fault in its syntax is the better thing to tell.
        raise FormatError(f"{file.name} is JSON, but neither COCO's nor Label Studio's.")
    return []


def _by_company(file: Path) -> list[str]:
    """By the name that a data set gives it, and the files that it has around it."""
    name = file.name.lower()
    if name.startswith("groundtruth_rect"):
        return ["otb"]
    if name == "groundtruth.txt":
        if flags := [flag for flag in ABSENT_AT if beside(file, flag)]:
            return ["lasot" if flags[0].endswith(".txt") else "got10k"]
        return ["vot"] if beside(file, "sequence") or beside(file, "color") else []
    return []


def _by_rows(file: Path) -> list[str]:
    rows = list(islice(rows_in(file, range(1, 201), MAX_BYTES_OF_MANY), SAMPLED_ROWS))
    lengths = {len(row.values) for row in rows}
    if not rows:
        raise FormatError(f"{file.name} has no rows of numbers. It must be plain UTF-8 text.")
    columns = len(rows[0].values)
    if 1 in lengths or (columns > 5 and columns % 2 == 0 and not _are_mot(rows)):
        return ["vot"]
    if columns == 4:
        return ["otb", "vot", "got10k", "lasot"]
    if columns == alov.RESULT:
        return ["yolo" if max(rows[0].values[3:]) <= 1 else "alov"]
    if columns == alov.CORNERS and not _are_mot(rows):
        return ["alov"]
    if file.name.lower() == "gt.txt" and columns in mot.COLUMNS:
        return ["mot"]
    if columns == alov.CORNERS and all(map(_is_rectangle, rows)):
        return ["alov", "mot"]
    if columns == 6:
        return ["mot", "vot"]
    return ["mot"] if columns in mot.COLUMNS else []


def _are_mot(rows: Sequence[Row]) -> bool:
    """A frame and an id come first, and the seventh figure is a flag or a score."""
    return all(
        len(row.values) in mot.COLUMNS
        and not any(value % 1 for value in row.values[:2])
        and all(abs(value) <= 1 for value in row.values[6:7])
        for row in rows
    )


def _is_rectangle(row: Row) -> bool:
    return len(set(row.values[1::2])) == len(set(row.values[2::2])) == 2
