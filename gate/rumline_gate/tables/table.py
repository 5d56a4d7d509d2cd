"""One table over the rows of several files, each of which keeps its own spelling."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rumline_core.errors import InputError
from rumline_core.text import quoted
from rumline_gate.tables.names import ALIASES, keyword_key, matching, name_key
from rumline_gate.tables.numbers import holds_numbers, read_numbers
from rumline_gate.tables.quantities import Quantities
from rumline_gate.tables.sheet import Sheet, Spelling
from rumline_gate.tables.times import holds_durations, read_times_ms

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Column:
    """Rows from a file that lacks the column are empty text, or NaN."""

    name: str  # as the first file that has it spells it
    table: "Table"
    positions: tuple[int | None, ...]  # in each sheet

    def texts(self, *, required: bool = False) -> list[str]:
        """The cells with no space around them. With `required`, an empty one is an error."""
        texts: list[str] = []
        for sheet, at in zip(self.table.sheets, self.positions, strict=True):
            texts += [""] * len(sheet.lines) if at is None else sheet.cells[at]
        if required and "" in texts:
            raise InputError(
                f"{self.place(texts.index(''))}: the cell is empty; fill it in or remove the row"
            )
        return texts

    def keywords(self, *, required: bool = False) -> list[str]:
        """Like `texts`, but a stray 'LINUX' or 'linux.' becomes the 'Linux' of most rows.

        Spellings that are about as common as each other are kept apart: they may name two things.
        """
        texts = self.texts(required=required)
        counts = Counter(texts)
        commonest: dict[str, str] = {}
        usual = {}
        for text, count in counts.most_common():
            first = commonest.setdefault(keyword_key(text), text)
            usual[text] = first if 2 * count <= counts[first] else text
        return [usual[text] for text in texts]

    def quantities(self) -> Quantities:
        """Finite numbers. A row's unit stands in its cell, in the header, or in a column `unit`."""
        parts = [
            (np.full(len(sheet.lines), np.nan), np.full(len(sheet.lines), "", dtype=object))
            if at is None
            else read_numbers(sheet, at, self.table.spelling)
            for sheet, at in zip(self.table.sheets, self.positions, strict=True)
        ]
        numbers, units = map(np.concatenate, zip(*parts, strict=True))
        if (column := self.table.find("unit")) and not column.is_numeric():
            units = np.where(units == "", np.array(column.texts(), dtype=object), units)
        return Quantities(numbers, units, lambda row: f"{self.place(row)}: {quoted(self.texts()[row])}")

    def times_ms(self) -> Floats:
        """Unix time in milliseconds, with NaN for a missing value."""
        return np.concatenate(
            [
                np.full(len(sheet.lines), np.nan)
                if at is None
                else read_times_ms(sheet, at, self.table.spelling)
                for sheet, at in zip(self.table.sheets, self.positions, strict=True)
            ]
        )

    def is_numeric(self) -> bool:
        """Whether most filled cells are numbers. `quantities` then names a cell that is not."""
        return holds_numbers(self.texts())

    def place(self, row: int) -> str:
        """File, line and column, to start a message with."""
        return f"{self.table.place(row)}, column {quoted(self.name)}"


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    sheets: Sequence[Sheet]
    spelling: Spelling
    notices: tuple[str, ...] = ()  # what was left out or assumed; commands print these on standard error
    files: tuple[Path, ...] = ()  # all that were read, also inside folders

    def __len__(self) -> int:
        return sum(len(sheet.lines) for sheet in self.sheets)

    def find(
        self, name: str, *aliases: str, chosen: str | None = None, flag: str | None = None
    ) -> Column | None:
        """The column of this name or an alias; or the one `chosen` with `flag`, which must exist.

        Choosing the empty name says that the table has no such column.
        """
        if chosen == "":
            return None
        wanted = [chosen] if chosen is not None else [name, *aliases, *ALIASES.get(name, ())]
        positions = tuple(_position(sheet, wanted, flag) for sheet in self.sheets)
        for sheet, at in zip(self.sheets, positions, strict=True):
            if at is not None:
                return Column(sheet.names[at], self, positions)
        if chosen is not None:
            raise _absent(self.sheets[0], chosen, f" (from {flag})" if flag else "", "")
        return None

    def require(self, name: str, *aliases: str, chosen: str | None = None, flag: str | None = None) -> Column:
        """Like `find`, but every file must have the column."""
        column = self.find(name, *aliases, chosen=chosen, flag=flag)
        if column is None or None in column.positions:
            sheet = self.sheets[column.positions.index(None) if column else 0]
            raise _absent(sheet, chosen or name, "", f"; name the right one with {flag}" if flag else "")
        return column

    def columns(self) -> list[Column]:
        """Every named column, in the files' order. They compare equal to what `find` gives."""
        found: dict[tuple[str, int], tuple[str, list[int | None]]] = {}
        for index, sheet in enumerate(self.sheets):
            keys = [name_key(name) for name in sheet.names]
            for at, name in enumerate(sheet.names):
                if name:
                    _position(sheet, [name], None)
                    key = (keys[at], keys[:at].count(keys[at]))
                    found.setdefault(key, (name, [None] * len(self.sheets)))[1][index] = at
        return [Column(name, self, tuple(positions)) for name, positions in found.values()]

    def sources(self) -> list[str]:
        """The file of each row."""
        return [sheet.source for sheet in self.sheets for _ in sheet.lines]

    def runs(self) -> list[str | None]:
        """Rows of one series with the same run are its repeats. None where the file does not tell."""
        return [run for sheet in self.sheets for run in sheet.runs or [None] * len(sheet.lines)]

    def directions(self) -> list[bool | None]:
        """For each row, whether its file says that higher is better."""
        return [each for sheet in self.sheets for each in sheet.higher_is_better or [None] * len(sheet.lines)]

    def place(self, row: int) -> str:
        """File and line, to start a message with."""
        for sheet in self.sheets:
            if row < len(sheet.lines):
                return sheet.place(row)
            row -= len(sheet.lines)
        raise IndexError(row)


def _position(sheet: Sheet, wanted: Sequence[str], flag: str | None) -> int | None:
    for name in wanted:
        found = matching(list(sheet.names), name)
        if name == "time" and len(wanted) > 1:
            # As an alias it must hold moments: a column "time" of 12.5 is a measurement.
            found = [at for at in found if not holds_durations(sheet.cells[at])]
        if any(sheet.cells[at] != sheet.cells[found[0]] for at in found[1:]):
            both = " and ".join(f"{at + 1} ({quoted(sheet.names[at])})" for at in found)
            fix = "rename one" + (f", or name one with {flag}" if flag else "")
            raise InputError(f"{sheet.source}: columns {both} could each be {quoted(name)}; {fix}")
        if found:
            return found[0]
    return None


def _absent(sheet: Sheet, name: str, origin: str, fix: str) -> InputError:
    names = ", ".join(quoted(name, 30) for name in sheet.names[:20]) + (
        ", …" if len(sheet.names) > 20 else ""
    )
    return InputError(f"{sheet.source} has no column {quoted(name)}{origin}, only {names}{fix}")
