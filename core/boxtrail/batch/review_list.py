"""The list of a data set's doubtful stretches, worst first."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from boxtrail.assist.review import Ranking, Stretch
from boxtrail.document.locate import is_project, read_copy
from boxtrail.errors import FormatError
from boxtrail.formats.disk import read_text
from boxtrail.table import write_table

NAME = "review.csv"
COLUMNS = "clip", "first", "last", "frame", "doubt", "total_doubt", "project"
HEADER = re.compile(r"^(?=.*\bclip\b)(?=.*\bproject\b).*", re.I | re.M)


def worst_first(by_project: Mapping[Path, Sequence[Stretch]]) -> list[tuple[Path, Stretch]]:
    found = [(path, stretch) for path, stretches in by_project.items() for stretch in stretches]
    return sorted(found, key=lambda pair: (-pair[1].total, pair[0]))


def write_list(path: Path, by_project: Mapping[Path, Sequence[Stretch]]) -> None:
    rows = []
    for project, (frames, frame, total, peak, _) in worst_first(by_project):
        link = f"./{project.relative_to(path.parent).as_posix()}"
        values = project.stem, frames[0], frames[-1], frame, peak, total, link
        rows.append(dict(zip(COLUMNS, values, strict=True)))
    write_table(path, rows, COLUMNS)


def list_at(path: Path) -> Path | None:
    """The review list that a path stands for, if any: the file, or the folder that holds it."""
    if path.suffix.lower() == ".csv":
        return path
    return path / NAME if (path / NAME).is_file() else None


def listed_projects(path: Path) -> list[Path]:
    """The stretches themselves are read from the projects, where the review's progress is."""
    text = read_text(path)
    if not (header := HEADER.search(text)):
        raise FormatError(f"{path.name} is not a review list: no row names a clip and a project.")
    lines = io.StringIO(text[header.start() :])
    separator = next((mark for mark in "\t;|," if mark in header[0]), " ")
    table = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    projects: dict[Path, None] = {}
    try:
        next(table)
        for cells in filter(any, ([cell.strip(" \t'") for cell in row] for row in table)):
            if not (named := [Path(cell) for cell in cells if is_project(Path(cell))]):
                line = text.count("\n", 0, header.start()) + table.line_num
                raise FormatError(f"{path.name}, line {line}: This row names no project.")
            projects[path.parent / named[-1]] = None
    except csv.Error as error:
        raise FormatError(f"{path.name} cannot be read as CSV: {error}.") from error
    return list(projects)


def stretches_in(project: Path) -> list[Stretch]:
    with closing(read_copy(project)) as copy:
        return Ranking().worst_first(copy.document)
