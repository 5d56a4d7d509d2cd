"""Finding the delimiter, and the header among titles and notes."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import median_low

from rumline_core.errors import InputError
from rumline_core.text import quoted
from rumline_gate.tables.names import is_known, name_key
from rumline_gate.tables.numbers import is_number
from rumline_gate.tables.sheet import MISSING

SPACES = " "
ONE_COLUMN = "\0"  # a delimiter that no text holds
_DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 60
_SAMPLE_LINES = 160
_DATE = re.compile(r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]")
DAMAGED_VALUE = re.compile(r"[-+]?(inf|infinity|∞)|#[a-z/0]+[!?]", re.IGNORECASE)  # such as #DIV/0!
_RULE = re.compile(r"[-=+:|,;\s]*[-=]{3}[-=+:|,;\s]*")


@dataclass(frozen=True)
class Header:
    delimiter: str
    names: list[str]
    rows_start: int  # the index of the line after it
    cells: int = 1  # with the unnamed ones at its end
    merit: tuple[float, ...] = ()


def is_rule(line: str) -> bool:
    """The dashes under the header of a Markdown table, or of a database client's."""
    return len(line) < 2000 and not line.strip("-=+:|,; \t") and bool(_RULE.fullmatch(line))


def find_header(lines: Sequence[str], source: str) -> Header:
    filled = (at for at, line in enumerate(lines) if line.strip(' ",;\t|') and not is_rule(line))
    sample = list(islice(filled, _SAMPLE_LINES))
    if not sample:
        raise InputError(f"{source} is empty")
    declared = re.fullmatch(r'"?sep=(.)"?[,;\s]*', lines[sample[0]], re.IGNORECASE)
    if declared:
        sample = sample[1:]
    found = [_best_row(lines, sample, delimiter) for delimiter in (declared[1] if declared else _DELIMITERS)]
    if headers := [header for header in found if header]:
        return max(headers, key=lambda header: header.merit)
    single = _single_column(lines, sample)
    if header := single or _best_row(lines, sample, SPACES):
        return header
    first = sample[0] if sample else 0
    raise InputError(
        f"{source}, line {first + 1}: found {quoted(lines[first])} and no header; "
        "the table needs a line of column names, divided as its rows are by commas, semicolons or tabs"
    )


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        cells = [
            cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        ]
    except csv.Error:
        return []
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_value(cell: str) -> bool:
    return is_number(cell) or bool(_DATE.match(cell)) or (cell != "" and cell.lower() in MISSING)


def _best_row(lines: Sequence[str], sample: Sequence[int], delimiter: str) -> Header | None:
    """Of the rows of words that are as wide as the table, the one with the most familiar names."""
    rows = [_cells(lines[at], delimiter) for at in sample]
    if not rows:
        return None
    width = max(2, median_low(len(row) for row in rows[len(rows) // 2 :]))
    best = None
    for index, row in enumerate(rows[:MAX_TITLE_LINES]):
        below = rows[index + 1 : index + 21]
        named = [cell for cell in row if cell]
        # Sizes may name series ("commit,1024,2048"), and pandas leaves its index unnamed.
        if not named or (any(map(_is_value, row)) and not (is_known(named[0]) and len(named) > 2)):
            continue
        known = len({name_key(cell) for cell in named if is_known(cell)})
        if len(row) < 2 or (len(row) < width and known < 2):
            continue
        # A row whose later cells are all empty is still divided.
        divided = (lines[at].rstrip(" ").endswith(delimiter) for at in sample[index + 1 :])
        fitting = [
            (len(other) > 1 or ends) and len(other) <= len(row)
            for other, ends in zip(below, divided, strict=False)
        ]
        fit = sum(fitting) / len(below) if below else 0
        heads_values = bool(below) and any(map(_is_value, below[0]))
        words_only = not any(map(_is_value, row))
        if not known and (fit < 0.5 or not heads_values):
            continue
        merit = (words_only, known, heads_values, fit >= 0.5, len(named))
        if best is None or merit > best.merit:
            names = [row[0].lstrip("# ") or row[0], *row[1:]]
            line = lines[sample[index]].rstrip()
            unnamed = len(line) - len(line.rstrip(delimiter))
            best = Header(delimiter, names, sample[index] + 1, len(names) + unnamed, merit)
        # What follows several rows of values is a row of the table, whatever words it holds.
        if (
            known
            and len(below) >= 5
            and all(len(other) == len(row) and any(map(_is_value, other)) for other in below[:5])
        ):
            break
    return best


def _single_column(lines: Sequence[str], sample: Sequence[int]) -> Header | None:
    cells = [lines[at].strip(' \t";,') for at in sample]
    first = next((index for index, cell in enumerate(cells) if _is_value(cell)), None)
    if first is None and is_known(cells[-1] if cells else ""):
        return Header(ONE_COLUMN, cells[-1:], sample[-1] + 1)
    if first is None or 2 * sum(map(_is_value, cells[first:])) <= len(cells) - first:
        return None
    # A damaged first value is not the column's name.
    while first and DAMAGED_VALUE.fullmatch(cells[first - 1]):
        first -= 1
    first = next((at + 1 for at in range(first) if name_key(cells[at]) == "value"), first)
    if first:
        return Header(ONE_COLUMN, [cells[first - 1]], sample[first - 1] + 1)
    # Bare numbers need no name, but "388,396" may be two columns that have lost theirs.
    return (
        None if any(re.search("[, ]", cell) for cell in cells) else Header(ONE_COLUMN, ["value"], sample[0])
    )
