"""From paths to a table."""

import csv
import io
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

from rumline_core.errors import InputError
from rumline_gate.tables.sheet import Sheet, Spelling
from rumline_gate.tables.table import Table

AnyPath = str | PathLike[str]


def read_table(paths: AnyPath | Iterable[AnyPath], spelling: Spelling | None = None) -> Table:
    """Read files and folders into one table of at least one row."""
    sheets = []
    for path in map(Path, [paths] if isinstance(paths, str | PathLike) else paths):
        try:
            text = path.read_text("utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise InputError(f"cannot read {path}: {error}") from None
        rows = [(line, row) for line, row in enumerate(csv.reader(io.StringIO(text)), 1) if row]
        if len(rows) < 2:
            raise InputError(f"{path} has no rows")
        cells = list(zip(*(row for _, row in rows[1:]), strict=False))
        sheets.append(Sheet(str(path), rows[0][1], cells, [line for line, _ in rows[1:]], delimiter=","))
    return Table(sheets, spelling or Spelling())


def table_from_rows(rows: Iterable[Mapping[str, object]], source: str = "the rows") -> Table:
    """A table of rows that a program holds."""
    rows = list(rows)
    names = list(dict.fromkeys(name for row in rows for name in row))
    cells = [["" if row.get(name) is None else str(row[name]) for row in rows] for name in names]
    return Table([Sheet(source, names, cells, range(1, len(rows) + 1), "row")], Spelling())
