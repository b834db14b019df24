"""Rows of numbers, as programs write them and as people and spreadsheets save them again."""

import re
from collections.abc import Container, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from boxtrail.errors import FormatError

MAX_BYTES = 64 * 2**20
SEPARATORS = re.compile(r"""[\s;|"'`]+""")
SHARED_NAMES = re.compile(
    r"(groundtruth.*|gt|abs.*|full_occlusion|out_of_view)\.txt|.*\.(label|tag)"
)
"""Every clip of a data set has files of these names, so messages give the folder too."""
SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
"""Taken for a comment, it would drop its row and shift all later frames."""
THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")


class Row(NamedTuple):
    file: str
    line: int
    values: list[float]
    fields: Sequence[str] = ()  # the values as they were written

    def error(self, message: str) -> FormatError:
        return FormatError(f"{self.file}, line {self.line}: {message}")


def number_text(value: float) -> str:
    """To a thousandth of a pixel, without trailing zeros."""
    return f"{value:z.3f}".rstrip("0").rstrip(".")


def read_rows(path: Path, columns: int | Container[int]) -> list[Row]:
    """Every row of numbers. Empty rows, # comments and words above the first row are skipped."""
    allowed = (columns,) if isinstance(columns, int) else columns
    name = str(path) if SHARED_NAMES.fullmatch(path.name) else path.name
    rows: list[Row] = []
    commas: list[tuple[Row, str]] = []
    for line, text in enumerate(read_text(path).split("\n"), 1):
        if broken := SPREADSHEET_ERROR.match(text, max(text.find("#"), 0)):
            raise Row(name, line, []).error(f"'{broken[0]}' is not a number.")
        fields = _fields(text.partition("#")[0], allowed)
        numbers = [_number(field) for field in fields]
        row = Row(name, line, [value for value in numbers if value is not None], fields)
        if not fields or (not rows and 2 * len(row.values) <= len(fields)):
            continue
        if None in numbers:
            raise row.error(f"'{fields[numbers.index(None)][:40]}' is not a number.")
        if len(fields) not in allowed:
            raise row.error(
                f"This format has {columns} numbers a row, not {len(fields)}."
                if isinstance(columns, int)
                else f"This format has no rows of {len(fields)} numbers."
            )
        commas += [(row, field) for field in fields if "," in field]
        rows.append(row)
    if commas and all(THOUSANDS.fullmatch(field) for _, field in commas):
        row, field = commas[0]
        raise row.error(
            f"The comma in {field} may mark thousands or decimals. Use a point or none."
        )
    if not rows:
        raise FormatError(f"{name} has no rows of numbers. It must be plain UTF-8 text.")
    return rows


def equally_long(rows: list[Row]) -> list[Row]:
    """For a format with optional columns, where an empty cell would shift the others unseen."""
    for before, row in pairwise(rows):
        if len(row.values) != len(before.values):
            raise row.error(
                f"This row has {len(row.values)} numbers, and the one before {len(before.values)}."
            )
    return rows


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise FormatError(
                f"{path.name} is over {MAX_BYTES >> 20} MB, too large for one object."
            )
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise FormatError(f"Cannot read {path}: {error.strerror}.") from error


def _fields(text: str, columns: Container[int]) -> list[str]:
    """A comma is a decimal mark only where the other separators already give every column."""
    fields = [field for part in SEPARATORS.split(text) if (field := part.strip(","))]
    if len(fields) in columns and len(fields) > 1:
        return fields
    return [field for part in fields for field in part.split(",") if field]


def plain(field: str) -> str:
    return field.replace(",", ".").replace("−", "-")


def _number(field: str) -> float | None:
    try:
        return float(plain(field))
    except ValueError:
        return None
