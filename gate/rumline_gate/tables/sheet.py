"""The cells of one file, still as text."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass

from rumline_core.errors import InputError
from rumline_core.text import quoted

# How people, spreadsheets, R and databases write "no value".
MISSING = frozenset(
    {"", "-", "--", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n"}
)
_DECIMAL_MARKS = {"point": ".", "dot": ".", ".": ".", "comma": ",", ",": ","}


@dataclass(frozen=True)
class Spelling:
    """What the user says about a file that is ambiguous. None leaves it to the file."""

    decimal: str | None = None
    date_order: str | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.decimal is not None and self.decimal.lower() not in _DECIMAL_MARKS:
            raise InputError(f"--decimal must be point or comma, not {quoted(self.decimal)}")
        if self.date_order is not None and self.date_order.lower() not in ("dmy", "mdy", "ymd"):
            raise InputError(f"--date-order must be dmy, mdy or ymd, not {quoted(self.date_order)}")
        if self.encoding is not None:
            try:
                codecs.lookup(self.encoding)
                "".encode(self.encoding)
            except (LookupError, ValueError):
                raise InputError(
                    f"--encoding must name an encoding such as cp1251, not {quoted(self.encoding)}"
                ) from None

    @property
    def decimal_mark(self) -> str | None:
        return _DECIMAL_MARKS[self.decimal.lower()] if self.decimal else None


@dataclass(frozen=True)
class Sheet:
    source: str
    names: Sequence[str]
    cells: Sequence[Sequence[str]]  # a sequence for each column, with no space around a cell
    lines: Sequence[int | str]  # where each row comes from
    line_word: str = "line"
    delimiter: str | None = None  # None where a program wrote the numbers, as in JSON
    runs: Sequence[str | None] | None = None  # in a tool's results, each row's run
    higher_is_better: Sequence[bool | None] | None = None  # where the file says so
    is_nested: bool = False  # JSON that had to be flattened

    def place(self, row: int, column: int | None = None) -> str:
        line = f"{self.source}, {self.line_word} {self.lines[row]}"
        return line if column is None else f"{line}, column {quoted(self.names[column])}"

    def fault(self, column: int, cell: str, complaint: str) -> InputError:
        """An error at the first row that holds this cell."""
        return InputError(f"{self.place(self.cells[column].index(cell), column)}: {quoted(cell)} {complaint}")
