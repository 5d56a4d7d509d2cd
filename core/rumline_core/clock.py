"""Times and spans, as whole milliseconds in UTC."""

import re
import time
from collections.abc import Callable
from datetime import UTC, datetime

from rumline_core.errors import InputError
from rumline_core.text import quoted

Clock = Callable[[], int]

SECOND_MS = 1000
MINUTE_MS = 60 * SECOND_MS
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS
_UNITS_MS = {"w": 7 * DAY_MS, "d": DAY_MS, "h": HOUR_MS, "m": MINUTE_MS, "s": SECOND_MS}
LATEST_MS = 4_102_444_800_000  # the year 2100; the store's period keys end in 2106


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def parse_span_ms(text: str, what: str) -> int:
    match = re.fullmatch(r"([0-9]{1,9})([smhdw])", text)
    if not match or not int(match[1]):
        raise InputError(f"{what} must be a span such as 90s, 5m, 1h or 30d, not {quoted(text)}")
    return int(match[1]) * _UNITS_MS[match[2]]


def format_span(span_ms: int) -> str:
    unit = next((unit for unit in "dhm" if span_ms % _UNITS_MS[unit] == 0), "s")
    return f"{span_ms // _UNITS_MS[unit]}{unit}"


def parse_time_ms(text: str, what: str) -> int:
    """ISO 8601 (UTC unless it says otherwise), or Unix time in seconds or milliseconds."""
    try:
        # Eight digits are a date, 20260301: as Unix time they would silently mean the early 1970s.
        if re.fullmatch(r"(?![0-9]{8}$)[0-9]{1,15}(\.[0-9]+)?", text):
            number = float(text)
            time_ms = round(number if number >= 1e11 else number * 1000)
        else:
            # An unescaped "+" before the offset arrives from a query string as a space.
            moment = datetime.fromisoformat(re.sub(r"(:[0-9.]+) (\d\d:?\d\d)$", r"\1+\2", text))
            time_ms = round((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp() * 1000)
    except (ValueError, OverflowError):
        raise InputError(
            f"{what} must be a time such as 2026-03-01T12:00:00Z, or Unix time, not {quoted(text)}"
        ) from None
    if not 0 <= time_ms <= LATEST_MS:
        raise InputError(f"{what} must lie between 1970 and 2100, not at {quoted(text)}")
    return time_ms


def format_time(time_ms: int) -> str:
    seconds, milliseconds = divmod(time_ms, 1000)
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%S}.{milliseconds:03d}Z"
