"""Which events a question is about, and how its values reach SQL."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rumline_core.model.dimensions import AUDIENCES

COLUMNS = ("kind", "name", "release", *AUDIENCES)


class Bindings:
    """The parameters of one statement. Calling it binds a value and gives its placeholder."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}

    def __call__(self, value: Any, sql_type: str) -> str:
        name = f"p{len(self.values)}"
        self.values[name] = value
        return f"{{{name}:{sql_type}}}"


@dataclass(frozen=True)
class Selection:
    apps: tuple[str, ...] | None  # None is every app
    start_ms: int
    end_ms: int  # the first moment that is left out
    filters: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # a column's accepted values

    def __post_init__(self) -> None:
        if unknown := set(self.filters) - set(COLUMNS):
            raise ValueError(f"not columns: {unknown}")

    def matches(self, bind: Bindings, renamed: Mapping[str, str] | None = None) -> str:
        """The condition on everything but time."""
        wanted = {} if self.apps is None else {"app": self.apps}
        conditions = [
            f"{(renamed or {}).get(column, column)} IN {bind(list(values), 'Array(String)')}"
            for column, values in (wanted | dict(self.filters)).items()
        ]
        return " AND ".join(conditions) or "1"

    def raw_events(self, bind: Bindings) -> str:
        """What follows FROM to read each selected event once."""
        return f"events FINAL WHERE retracted = 0 AND {self.matches(bind)} AND {self.during}"

    @property
    def during(self) -> str:
        return between(self.start_ms, self.end_ms)


def between(start_ms: int, end_ms: int) -> str:
    return f"(time >= {_moment(start_ms)} AND time < {_moment(end_ms)})"


def _moment(time_ms: int) -> str:
    return f"fromUnixTimestamp64Milli(toInt64({time_ms:d}), 'UTC')"
