"""How figures are written, in every report and on the page. A figure that is None reads as a dash."""

from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS, format_time

MISSING = "–"


def number(value: float | None, digits: int = 0) -> str:
    return MISSING if value is None else f"{value:z,.{digits}f}"


def signed(value: float | None, digits: int = 0) -> str:
    """A change. One that rounds to nothing has no sign."""
    return f"{value:+,.{digits}f}" if value and round(value, digits) else number(value, digits)


def milliseconds(value: float | None) -> str:
    return MISSING if value is None else f"{number(value)} ms"


def total_time(total_ms: float) -> str:
    """A sum of waits, to about three digits, so that two sums can be told apart."""
    if total_ms < 10 * SECOND_MS:
        return milliseconds(total_ms)
    units = (("h", HOUR_MS), ("min", MINUTE_MS))
    unit, size_ms = next(((unit, ms) for unit, ms in units if total_ms >= 10 * ms), ("s", SECOND_MS))
    return f"{number(total_ms / size_ms, 1 if total_ms < 100 * size_ms else 0)} {unit}"


def byte_size(count: float) -> str:
    unit, size = next(
        ((unit, size) for unit, size in (("MB", 1e6), ("kB", 1e3)) if abs(count) >= size), ("B", 1)
    )
    return f"{number(count / size, 0 if size == 1 else 1)} {unit}"


def percent(share: float | None, digits: int = 0) -> str:
    """A share of a whole. It is never rounded to none or to all."""
    if share is None:
        return MISSING
    least = 10.0 ** -(digits + 2)
    if 0 < share < least:
        return f"<{least:.{digits}%}"
    if 1 - least < share < 1:
        return f">{1 - least:.{digits}%}"
    return f"{share:.{0 if share in (0, 1) else digits}%}"


def signed_percent(change: float | None, digits: int = 1) -> str:
    """A relative change, where 0.25 is a quarter more. From 1,000% on, it is written as a factor."""
    if change is not None and change >= 10:
        return f"{number(1 + change)}×"
    return MISSING if change is None else f"{signed(100 * change, digits)}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def moment(time: int | str) -> str:
    """To the second, in UTC, from milliseconds or from a time as the API spells it."""
    return (time if isinstance(time, str) else format_time(time))[:19].replace("T", " ")


def duration(span_ms: int) -> str:
    """Rounded down, in the largest unit of which there are two."""
    units = {"d": DAY_MS, "h": HOUR_MS, "min": MINUTE_MS}
    unit = next((unit for unit, ms in units.items() if span_ms >= 2 * ms), "s")
    return f"{max(0, span_ms) // units.get(unit, SECOND_MS)} {unit}"
