"""Numbers with either decimal mark, grouped thousands and units."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from statistics import median

import numpy as np
from numpy.typing import NDArray

from rumline_gate.tables.names import is_label, split_unit
from rumline_gate.tables.sheet import MISSING, Sheet, Spelling
from rumline_gate.tables.units import parse_unit

_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?[.,]?)(?P<exponent>e[-+]?[0-9]+)?"
    r" ?(?P<unit>%|[a-zμ]*(?:/| per )[a-zμ]+|[a-zμ]+)?"
)
_GROUPED = r"(?:[0-9]*|[1-9][0-9]{0,2}(?:G[0-9]{3})+|[1-9][0-9]?(?:G[0-9]{2})+G[0-9]{3})"  # also 1,23,456
_WITH_MARK = {
    ".": re.compile(_GROUPED.replace("G", "[,' ]") + r"(?:\.[0-9]*)?"),
    ",": re.compile(_GROUPED.replace("G", "[.' ]") + r"(?:,[0-9]*)?"),
}
_NOT_PLAIN = re.compile(r"[^-+0-9.eE]")
_MARK_WORDS = {".": "point", ",": "comma"}
_SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'"})


def read_numbers(
    sheet: Sheet, column: int, spelling: Spelling
) -> tuple[NDArray[np.float64], NDArray[np.object_]]:
    """Each cell's number, and its unit or else the header's."""
    cells = sheet.cells[column]
    filled = [cell for cell in dict.fromkeys(cells) if len(cell) > 4 or cell.lower() not in MISSING]
    mark = _decimal_mark(sheet, column, filled, spelling)
    values, cell_units = _read_plain(filled, mark) or _read_spelled(sheet, column, filled, mark)
    if not (finite := np.isfinite(values)).all():
        raise sheet.fault(column, filled[int(finite.argmin())], "is too large a number")
    number_of = dict(zip(filled, values, strict=True))
    header_unit = split_unit(sheet.names[column])[1] or ""
    units = np.full(len(cells), header_unit, dtype=object)
    if any(cell_units):
        unit_of = dict(zip(filled, cell_units, strict=True))
        units[:] = [unit_of.get(cell) or header_unit for cell in cells]
    return np.array([number_of.get(cell, np.nan) for cell in cells], dtype=np.float64), units


def is_number(cell: str) -> bool:
    return bool(_marks_that_fit(cell))


def holds_numbers(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if len(cell) > 4 or cell.lower() not in MISSING]
    sample = filled[:: max(1, len(filled) // 200)]
    return 2 * sum(map(is_number, sample)) > len(sample)


def _split(cell: str) -> re.Match[str] | None:
    if len(cell) > 400:
        return None
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).translate(_SIGNS)
    match = _NUMBER.fullmatch(cell.lower().removeprefix("'"))
    return match if match and (not match["unit"] or parse_unit(match["unit"])) else None


def _marks_that_fit(cell: str) -> str:
    match = _split(cell)
    if not match:
        return ""
    if match["exponent"] and "." in match["digits"]:
        return "."
    return "".join(mark for mark, pattern in _WITH_MARK.items() if pattern.fullmatch(match["digits"]))


def _shown_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first cell that can be read in only one way."""
    fits = (_marks_that_fit(cell) for cell in cells if "." in cell or "," in cell)
    return next((marks for marks in fits if len(marks) == 1), None)


def _decimal_mark(sheet: Sheet, column: int, filled: list[str], spelling: Spelling) -> str:
    if spelling.decimal_mark and sheet.delimiter is not None:
        return spelling.decimal_mark
    if mark := _shown_mark(filled):
        return mark
    doubtful = [cell for cell in filled if "." in cell or "," in cell]
    if not doubtful or not is_number(doubtful[0]):
        return "."
    used = "." if "." in doubtful[0] else ","
    if sheet.delimiter is None and used == ".":
        return "."
    if spelling.decimal_mark:
        return spelling.decimal_mark
    # A release such as 2.14 has a point in any language, so it says nothing about the numbers.
    others = [
        cells[:1000]
        for name, cells in zip(sheet.names, sheet.cells, strict=True)
        if not is_label(name) and holds_numbers(cells[:1000])
    ]
    shown = {mark for mark in map(_shown_mark, others) if mark}
    if len(shown) == 1:
        return shown.pop()
    # Custom decides only where the sizes of the values agree with it.
    customary = "," if sheet.delimiter == ";" else "."
    if (used == customary) != _look_like_thousands(filled):
        return customary
    raise sheet.fault(
        column,
        doubtful[0],
        f"is ambiguous: the {_MARK_WORDS[used]} could mark decimals or thousands; "
        "give the decimal mark with --decimal point or --decimal comma",
    )


def _look_like_thousands(filled: list[str]) -> bool:
    """Among 850 and 990, 1.020 is more likely a thousand than one."""
    digits = [match["digits"] for match in map(_split, filled[:2000]) if match]
    whole = [float(text) for text in digits if text.isdigit()]
    marked = [float(text[:-4]) for text in digits if re.fullmatch(r"[0-9]+[.,][0-9]{3}", text)]
    return bool(whole and marked) and max(whole) < 1000 and median(whole) > 30 * median(marked)


def _read_plain(filled: list[str], mark: str) -> tuple[list[float], list[str]] | None:
    """The quick way, for a column of nothing but digits and decimal marks."""
    joined = "".join(filled)
    if mark == ",":
        if "." in joined:
            return None
        joined, filled = joined.replace(",", "."), [cell.replace(",", ".") for cell in filled]
    if _NOT_PLAIN.search(joined):
        return None
    try:
        return list(map(float, filled)), []
    except ValueError:
        return None


def _read_spelled(sheet: Sheet, column: int, filled: list[str], mark: str) -> tuple[list[float], list[str]]:
    values, units = [], []
    plain = str.maketrans({**dict.fromkeys(".,' "), mark: "."})
    for cell in filled:
        match = _split(cell)
        if not match or not _WITH_MARK[mark].fullmatch(match["digits"]):
            if is_number(cell):
                raise sheet.fault(column, cell, f"does not fit the column's decimal {_MARK_WORDS[mark]}")
            raise sheet.fault(column, cell, "is not a number; leave the cell empty if there is no value")
        values.append(float(match["sign"] + match["digits"].translate(plain) + (match["exponent"] or "")))
        units.append(match["unit"] or "")
    return values, units
