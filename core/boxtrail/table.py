"""Writing a table as CSV."""

import csv
import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from boxtrail.files import replacing


def write_table(
    path: Path, rows: Sequence[Mapping[str, object]], names: Sequence[str] = ()
) -> None:
    """CSV with these columns, or else one for each name in any row."""
    names = names or list({name: None for row in rows for name in row})
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(map(_cell, names))
        table.writerows([_cell(row.get(name)) for name in names] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return round(value, 6) if math.isfinite(value) else None
    # A spreadsheet would run such a text as a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith((*"=+-@\t\r",)) else value
