"""Times in the spellings of programs, spreadsheets and people."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime

import numpy as np
from dateutil import parser
from numpy.typing import NDArray

from rumline_core.clock import DAY_MS, HOUR_MS
from rumline_gate.tables.names import name_key
from rumline_gate.tables.numbers import holds_numbers, is_number, read_numbers
from rumline_gate.tables.sheet import MISSING, Sheet, Spelling

_DATE = re.compile(r"([0-9]{1,4})([-/.]) ?([0-9]{1,2})\2 ?([0-9]{1,4})\.?(?![0-9])[,T_ ]*(.*)", re.DOTALL)
_CLOCK = re.compile(r"[0-9]{1,2}:[0-9]{2}")
_COMPACT = re.compile(r"(19[7-9][0-9]|20[0-9]{2})([01][0-9])([0-3][0-9])((?:[0-9]{2}){2,3})?")
# Days from 30 December 1899, as spreadsheets count them, to 1970 and to 2100.
_SERIAL_1970, _SERIAL_2100 = 25_569, 73_051
# Only abbreviations with one meaning: CST, IST and BST have several.
_ZONE_HOURS = {
    "UTC": 0,
    "GMT": 0,
    "Z": 0,
    "WET": 0,
    "WEST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
}
_ZONE_HOURS |= {"JST": 9, "KST": 9, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_NOT_A_TIME = "is not a time; write it as 2026-03-01, 2026-03-01T12:00:00+01:00 or Unix time"


def read_times_ms(sheet: Sheet, column: int, spelling: Spelling) -> NDArray[np.float64]:
    """A time with no zone is in UTC."""
    sheet = _with_clock(sheet, column)
    cells = sheet.cells[column]
    filled = [cell for cell in dict.fromkeys(cells) if cell.lower() not in MISSING]
    counted = [cell for cell in filled if cell.isdecimal() or (":" not in cell and _is_count(cell))]
    lookup = dict(zip(counted, _counted_ms(sheet, column, counted, spelling), strict=True))
    written = [cell for cell in filled if cell not in lookup]
    order = _date_order(sheet, column, written, spelling)
    for cell in written:
        try:
            lookup[cell] = _written_ms(cell, order)
        except (ValueError, OverflowError):
            raise sheet.fault(column, cell, _NOT_A_TIME) from None
    return np.array([lookup.get(cell, np.nan) for cell in cells], dtype=np.float64)


def holds_durations(cells: Sequence[str]) -> bool:
    """Numbers too short to be Unix time."""
    wholes = (re.sub(r"[.,][0-9]*$|[^0-9]", "", cell) for cell in cells[:100])
    return holds_numbers(cells[:100]) and all(len(whole) < 9 for whole in wholes)


def _is_count(cell: str) -> bool:
    return not _DATE.match(cell) and not cell[-1].isalpha() and is_number(cell)


def _with_clock(sheet: Sheet, column: int) -> Sheet:
    """Join a column of dates with the column of times of day that belongs to it."""
    keys = [name_key(name) for name in sheet.names]
    if keys[column] != "date" or "time" not in keys:
        return sheet
    clocks = sheet.cells[keys.index("time")]
    if not all(_CLOCK.match(clock) for clock in clocks if clock) or ":" in "".join(sheet.cells[column]):
        return sheet
    cells = list(sheet.cells)
    cells[column] = [
        f"{day} {clock}" if day and clock else day for day, clock in zip(cells[column], clocks, strict=True)
    ]
    return replace(sheet, cells=cells)


def _counted_ms(sheet: Sheet, column: int, counted: list[str], spelling: Spelling) -> list[float]:
    """Unix time in any unit, a spreadsheet's day numbers, or dates such as 20260301."""
    if not counted:
        return []
    matches = [_COMPACT.fullmatch(cell) for cell in counted]
    if all(matches):
        try:
            return [_written_ms(f"{m[1]}-{m[2]}-{m[3]} {m[4] or ''}".strip(), "ymd") for m in matches if m]
        except ValueError:
            pass  # Unix time that only looks like a date
    wanted = set(counted)
    cells = list(sheet.cells)
    cells[column] = [cell if cell in wanted else "" for cell in cells[column]]
    read = dict(
        zip(
            cells[column],
            read_numbers(replace(sheet, cells=cells), column, spelling)[0].tolist(),
            strict=True,
        )
    )
    numbers = np.array([read[cell] for cell in counted])
    if numbers.min() >= _SERIAL_1970 and numbers.max() < _SERIAL_2100:
        times_ms = np.round((numbers - _SERIAL_1970) * DAY_MS, -3)
    else:
        times_ms = numbers * np.select(
            [numbers >= 1e17, numbers >= 1e14, numbers >= 1e11], [1e-6, 1e-3, 1], 1e3
        )
    outside = (times_ms < 0) | (times_ms > (_SERIAL_2100 - _SERIAL_1970) * DAY_MS)
    if outside.any():
        raise sheet.fault(column, counted[int(outside.argmax())], "is not a time between 1970 and 2100")
    return [float(time_ms) for time_ms in times_ms.round()]


def _day(match: re.Match[str], order: str) -> date:
    fields = dict(zip("ymd" if len(match[1]) == 4 else order, match.group(1, 3, 4), strict=True))
    if len(fields["y"]) not in (2, 4):
        raise ValueError(fields["y"])
    year = int(fields["y"])
    return date(
        year if year > 99 else year + (2000 if year < 70 else 1900), int(fields["m"]), int(fields["d"])
    )


def _date_order(sheet: Sheet, column: int, written: list[str], spelling: Spelling) -> str:
    """The one order in which every date of the column is a date."""
    if spelling.date_order:
        return spelling.date_order.lower()
    days = {match.group(1, 3, 4): match for match in map(_DATE.match, written) if match and len(match[1]) < 4}
    # Nobody writes the month first with points, or a short year first with slashes.
    customs = {".": ["dmy"], "/": ["dmy", "mdy"], "-": ["dmy", "mdy", "ymd"]}
    matches = list(days.values())
    orders = customs[matches[0][2]] if matches else ["ymd"]
    for match in matches:
        fitting = [order for order in orders if _fits(match, order)]
        if not fitting:
            mixed = any(_fits(match, order) for order in customs["-"])
            complaint = "does not have day and month in the order of the column's other dates"
            raise sheet.fault(
                column, match.string, f"{complaint}; see --date-order" if mixed else _NOT_A_TIME
            )
        orders = fitting
    for match in matches:
        readings = {_day(match, order) for order in orders}
        if len(readings) > 1:
            both = " or ".join(map(str, sorted(readings)))
            flags = " or ".join(f"--date-order {order}" for order in orders)
            raise sheet.fault(column, match.string, f"is ambiguous: it could be {both}; give {flags}")
    return orders[0]


def _fits(match: re.Match[str], order: str) -> bool:
    try:
        _day(match, order)
    except ValueError:
        return False
    return True


def _written_ms(cell: str, order: str) -> float:
    text = unicodedata.normalize("NFKC", cell).removeprefix("'")
    if match := _DATE.match(text):
        text = f"{_day(match, order)} {match[5]}".strip()
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = _spelled(text)
    return round((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)


def _spelled(text: str) -> datetime:
    if len(text) > 100:
        raise ValueError(text)
    # JavaScript writes "GMT+0100 (Central European Time)", and dateutil would turn that sign round.
    text = re.sub(r"\(.*\)$|(?:GMT|UTC) ?(?=[-+][0-9])", " ", text)
    # dateutil fills in what is absent from the default, so two defaults show whether anything was.
    first, second = (
        parser.parse(text, default=default, tzinfos=_zone_seconds)
        for default in (datetime(1972, 1, 1), datetime(1976, 3, 3))  # noqa: DTZ001
    )
    if first != second:
        raise ValueError(text)
    moment: datetime = first
    return moment


def _zone_seconds(name: str | None, offset_s: int | None) -> int | None:
    if offset_s is not None or name is None:
        return offset_s
    if name not in _ZONE_HOURS:
        raise ValueError(name)
    return _ZONE_HOURS[name] * HOUR_MS // 1000
