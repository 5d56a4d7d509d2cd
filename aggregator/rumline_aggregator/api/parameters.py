"""Reading a request's query parameters. A misspelt one is refused, or the answer would mislead."""

import math
from collections.abc import Collection, Iterable

from rumline_aggregator.figures.selection import COLUMNS, Selection
from rumline_core.clock import parse_span_ms, parse_time_ms
from rumline_core.errors import InputError
from rumline_core.model.dimensions import KINDS
from rumline_core.text import quoted

RANGE = ("window", "from", "to")
SELECTION = ("app", *COLUMNS, *RANGE)
DEFAULT_WINDOW = "1h"


class Parameters:
    """An empty value counts as not given."""

    def __init__(self, pairs: Iterable[tuple[str, str]], known: Collection[str]) -> None:
        self._values: dict[str, str] = {}
        for name, value in pairs:
            if name not in known:
                raise InputError(f"unknown parameter {quoted(name)}; known are {', '.join(known) or 'none'}")
            if value and self._values.setdefault(name, value) != value:
                raise InputError(f"{name} is given twice")

    def text(self, name: str) -> str | None:
        return self._values.get(name)

    def required(self, name: str) -> str:
        if name not in self._values:
            raise InputError(f"{name} is missing")
        return self._values[name]

    def choices(self, name: str, allowed: Collection[str]) -> tuple[str, ...]:
        """Values separated by commas."""
        given = self._values[name].split(",") if name in self._values else []
        for value in given:
            if value not in allowed:
                raise InputError(f"{name} must be one of {', '.join(allowed)}, not {quoted(value)}")
        return tuple(dict.fromkeys(given))

    def flag(self, name: str) -> bool:
        return bool({"true", "1"} & set(self.choices(name, ("true", "false", "1", "0"))))

    def number(self, name: str, above: float, most: float) -> float | None:
        if name not in self._values:
            return None
        try:
            number = float(self._values[name])
        except ValueError:
            number = math.nan
        if not above < number <= most:
            given = quoted(self._values[name])
            raise InputError(f"{name} must be a number above {above:g} and at most {most:.10g}, not {given}")
        return number

    def count(self, name: str, default: int, most: int) -> int:
        number = self.number(name, 0, most)
        if number is not None and not number.is_integer():
            raise InputError(f"{name} must be a whole number, not {number:g}")
        return default if number is None else int(number)

    def span_ms(self, name: str) -> int | None:
        return parse_span_ms(self._values[name], name) if name in self._values else None

    def range_ms(self, now_ms: int, default_window: str = DEFAULT_WINDOW) -> tuple[int, int]:
        since, until = self.text("from"), self.text("to")
        if since and self.text("window"):
            raise InputError("give window or from, not both")
        end_ms = parse_time_ms(until, "to") if until else now_ms + 1
        window_ms = parse_span_ms(self.text("window") or default_window, "window")
        start_ms = parse_time_ms(since, "from") if since else max(0, end_ms - window_ms)
        if start_ms >= end_ms:
            raise InputError("from must be before to" if until else "from must not be in the future")
        return start_ms, end_ms

    def selection(self, now_ms: int, default_window: str = DEFAULT_WINDOW) -> Selection:
        filters = {column: (value,) for column in COLUMNS if (value := self.text(column))}
        kinds = {"kind": self.choices("kind", KINDS)} if "kind" in filters else {}
        return Selection((self.required("app"),), *self.range_ms(now_ms, default_window), filters | kinds)
