"""Rows of numbers, as programs write them and as people and spreadsheets save them again."""

import io
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from boxtrail.errors import FormatError
from boxtrail.formats.disk import MAX_BYTES, read_text
from boxtrail.formats.found import Place, error_at
from boxtrail.geometry import Box

TWO_BOXES = "An earlier row has another box for this frame. Keep one of them."
PLAIN = re.compile(r"(?:-?[0-9]++(?:\.[0-9]++)?,)++-?[0-9]++(?:\.[0-9]++)?\n?")
"""A row as programs write it, which is read the quick way."""
SEPARATORS = re.compile(r"""[\s;|"'`]+""")
CELLS = re.compile(r";[^;0-9]*+[0-9][^;]*+;[^;0-9]*+[0-9]")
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

    @property
    def place(self) -> Place:
        return self.file, self.line

    def text(self, separator: str) -> str:
        return separator.join(map(plain, self.fields))

    def error(self, message: str) -> FormatError:
        return error_at(self.place, message)


def number_text(value: float) -> str:
    """To a thousandth of a pixel, without trailing zeros."""
    return f"{value:z.3f}".rstrip("0").rstrip(".")


def read_rows(path: Path, columns: int | Container[int]) -> list[Row]:
    """Of a file of one object, which must have some."""
    if not (rows := list(rows_in(path, columns, MAX_BYTES))):
        raise FormatError(f"{name_of(path)} has no rows of numbers. It must be plain UTF-8 text.")
    return rows


def name_of(path: Path) -> str:
    return str(path) if SHARED_NAMES.fullmatch(path.name) else path.name


def rows_in(path: Path, columns: int | Container[int], limit: int) -> Iterator[Row]:
    """Every row of numbers. Empty rows, # comments and words above the first row are skipped."""
    name, begun = name_of(path), False
    doubtful: tuple[Row, str] | None = None
    decimal_commas = False
    for line, text in enumerate(io.StringIO(read_text(path, limit)), 1):
        if row := _row(Row(name, line, []), text, columns, begun):
            begun = True
            for field in row.fields if "," in "".join(row.fields) else ():
                if THOUSANDS.fullmatch(field):
                    doubtful = doubtful or (row, field)
                else:
                    decimal_commas |= "," in field
            yield row
    if doubtful and not decimal_commas:
        row, field = doubtful
        raise row.error(
            f"The comma in {field} may mark thousands or decimals. Use a point or none."
        )


def _row(blank: Row, text: str, columns: int | Container[int], begun: bool) -> Row | None:
    allowed = (columns,) if isinstance(columns, int) else columns
    if PLAIN.fullmatch(text) and len(fields := text.rstrip().split(",")) in allowed:
        return Row(blank.file, blank.line, list(map(float, fields)), fields)
    if broken := SPREADSHEET_ERROR.match(text, max(text.find("#"), 0)):
        raise blank.error(f"'{broken[0]}' is not a number.")
    fields = _fields(text.partition("#")[0], allowed)
    numbers = [_number(field) for field in fields]
    row = Row(blank.file, blank.line, [value for value in numbers if value is not None], fields)
    if not fields or (not begun and 2 * len(row.values) <= len(fields)):
        return None
    if None in numbers:
        raise row.error(f"'{fields[numbers.index(None)][:40]}' is not a number.")
    if len(fields) not in allowed:
        raise row.error(
            f"This format has {columns} numbers a row, not {len(fields)}."
            if isinstance(columns, int)
            else f"This format has no rows of {len(fields)} numbers."
        )
    return row


def equally_long(rows: Iterable[Row]) -> Iterator[Row]:
    """For a format with optional columns, where an empty cell would shift the others unseen."""
    before = None
    for row in rows:
        if before not in (None, len(row.values)):
            raise row.error(f"This row has {len(row.values)} numbers, and the one before {before}.")
        before = len(row.values)
        yield row


def unique(rows: Iterable[tuple[Row, int, Box]]) -> dict[int, Box]:
    """Each frame's one box."""
    boxes: dict[int, Box] = {}
    for row, frame, box in rows:
        if boxes.setdefault(frame, box) != box:
            raise row.error(TWO_BOXES)
    return boxes


def _fields(text: str, columns: Container[int]) -> list[str]:
    """A comma is a decimal mark only where the other separators already give every column."""
    if CELLS.search(text):  # Then neither a space nor a comma separates, as in 1 080,5.
        return [field for cell in text.split(";") if (field := cell.strip(" \t\n\xa0\"'`"))]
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
