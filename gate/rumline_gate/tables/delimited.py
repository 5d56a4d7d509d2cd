"""CSV, TSV and their kin."""

import csv
import re
from collections.abc import Sequence

from rumline_core.errors import InputError
from rumline_core.text import quoted
from rumline_gate.tables.header import (
    DAMAGED_VALUE,
    MAX_TITLE_LINES,
    ONE_COLUMN,
    Header,
    find_header,
    is_rule,
)
from rumline_gate.tables.names import name_key
from rumline_gate.tables.numbers import is_number
from rumline_gate.tables.sheet import Sheet
from rumline_gate.tables.units import parse_unit

MAX_LINES = 2_000_000

_TOTALS = frozenset({"total", "totals", "grandtotal", "sum", "average", "avg", "mean", "median"})
_MAX_FOOTERS = 10
_SPACE_AFTER_QUOTE = re.compile(r'(?<=") +(?=[,;\t|]|$)')


def read_delimited(text: str, source: str, notices: list[str]) -> Sheet:
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{source} has more than the limit of {MAX_LINES:,} lines; leave out old runs")
    lines = text.split("\n")
    _unwrap_header(lines)
    header = find_header(lines, source)
    rows, numbers = _rows(lines, header, source)
    names = _with_units(header.names, rows, numbers)
    if _has_lone_dashes_first(rows):
        del rows[0]
        notices.append(f"{source}, line {numbers.pop(0)}: left out a row of dashes under the header")
    for _ in range(min(_MAX_FOOTERS, len(rows) - 1)):
        if not _is_footer(rows, names):
            break
        row = rows.pop()
        shown = quoted(next(cell for cell in row if cell.strip()))
        notices.append(f"{source}, line {numbers.pop()}: left out the footer {shown}")
    if not rows:
        raise InputError(f"{source} has a header and no rows")
    cells = [[row[at].strip() for row in rows] for at in range(len(names))]
    if '="' in text:
        # Exports for Excel write ="00123" to keep it text.
        cells = [[re.sub(r'^="(.*)"$', r"\1", cell) for cell in column] for column in cells]
    return Sheet(source, names, cells, numbers, delimiter=header.delimiter)


def _rows(lines: Sequence[str], header: Header, source: str) -> tuple[list[list[str]], list[int]]:
    """Each row at the header's width, and the number of the line on which it starts."""
    start, width = header.rows_start, len(header.names)
    body = ((_SPACE_AFTER_QUOTE.sub("", line) if '" ' in line else line) + "\n" for line in lines[start:])
    if header.delimiter == ONE_COLUMN:
        body = (line.rstrip(",;\t \n") + "\n" for line in body)
    # A comment may hold a stray quotation mark, so it goes before the parser sees it. "#12" may be a build.
    body = ("\n" if line.startswith(("# ", "##", "// ")) else line for line in body)
    reader = csv.reader(body, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    keys = [name_key(name) for name in header.names]
    rows, numbers, done = [], [], 0
    try:
        for row in reader:
            line, done = start + done + 1, reader.line_num
            # Nearly every row is whole, and ends with a digit or starts with one.
            if (
                len(row) != width
                or not (row[-1][-1:].isdigit() or row[0][:1].isdigit())
                or row == header.names
            ):
                if _is_filler(row, lines[line - 1], header, keys):
                    continue
                row = _fitted(row, header, source, line)
            rows.append(row)
            numbers.append(line)
    except csv.Error as error:
        cause = "a cell is too long, or " if "limit" in str(error) else ""
        raise InputError(
            f"{source}, line {start + done + 1}: {cause}a quotation mark is not closed, or has text after it"
        ) from None
    return rows, numbers


def _is_filler(row: list[str], line: str, header: Header, keys: list[str]) -> bool:
    """A blank row, a rule, a comment, or the header again where files were joined."""
    if not "".join(row).strip():
        # pandas writes a missing value in a single column so.
        return not (header.delimiter == ONE_COLUMN and line == '""')
    is_cell = line.lower().startswith("#n/a") or DAMAGED_VALUE.fullmatch(line.strip())
    if is_rule(line) or (line.startswith("#") and len(row) == 1 and not is_cell):
        return True
    return all(name_key(cell) == key for cell, key in zip(row, keys, strict=False)) and len(row) >= len(keys)


def _fitted(row: list[str], header: Header, source: str, line: int) -> list[str]:
    """Notes in unnamed columns at the right are dropped. More cells than that mean a shifted row."""
    width = len(header.names)
    if len(row) > header.cells and "".join(row[width:]).strip():
        comma = "; a cell that holds a comma, as 1,5 does, needs quotation marks" * (header.delimiter == ",")
        raise InputError(f"{source}, line {line}: the row has {len(row)} cells and the header {width}{comma}")
    return row[:width] + [""] * (width - len(row))


def _with_units(names: list[str], rows: list[list[str]], numbers: list[int]) -> list[str]:
    """Move a row of units under the header into the names. A dash there means no unit."""
    units = [cell.strip(" ()[]").casefold() for cell in rows[0]] if rows else []
    named = [unit for unit in units if unit not in ("", "-")]
    # Dashes alone may be a row of missing values, unless the labels beside them are empty too.
    if not (all(map(parse_unit, named)) if named else "-" in units and "" in units):
        return names
    del rows[0], numbers[0]
    return [f"{name} ({unit})" if unit in named else name for name, unit in zip(names, units, strict=True)]


def _has_lone_dashes_first(rows: list[list[str]]) -> bool:
    """Dashes under the header say "no unit", unless the file writes missing values so elsewhere."""
    return (
        len(rows) > 1
        and all(cell.strip(" ()[]") == "-" for cell in rows[0])
        and not any(cell.strip() == "-" for row in rows[1:] for cell in row)
    )


def _is_footer(rows: list[list[str]], names: list[str]) -> bool:
    """Whether the last row is a note such as "(12 rows)", or a spreadsheet's totals."""
    filled = [(at, cell.strip()) for at, cell in enumerate(rows[-1]) if cell.strip()]
    if not filled:
        return False
    at, first = filled[0]
    if len(filled) == 1 and at == 0 and " " in first and not first[0].isdigit() and not is_number(first):
        return all(row[0].strip() != first for row in rows[:-1])
    if name_key(first) not in _TOTALS:
        return False
    # A metric may be called "total". It then has other rows too, or every metric has just one.
    above = [row[at].strip() for row in rows[:-1]]
    listing = name_key(names[at]) in ("metric", "series", "name") and len(set(above)) == len(above)
    return first not in above and not listing


def _unwrap_header(lines: list[str]) -> None:
    """Join a name that a spreadsheet has wrapped over two lines, keeping the lines' numbers."""
    for at in range(min(MAX_TITLE_LINES, len(lines) - 1)):
        if any(map(is_number, re.split(r"[,;\t]", lines[at].replace('"', "")))):
            return
        if lines[at].count('"') % 2 and lines[at + 1].count('"') % 2:
            lines[at], lines[at + 1] = "", f"{lines[at]} {lines[at + 1]}"
