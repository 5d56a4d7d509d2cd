"""A question about a dataset: which rows, and how they are grouped."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from rumline_aggregator.query.sql import Bindings, between
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from rumline_core.errors import InputError
from rumline_core.model.datasets import Dataset

TIME = "time_ms"  # the key of a series' points
WINDOW = "window"  # the key of a trailing window, which is its index in `window_starts_ms`
MAX_GROUPS = 1000
MAX_POINTS = 2000

# The longest range for each step. Steps under an hour are kept to ranges that the minute rollups reach.
_STEPS_MS = (
    (2 * HOUR_MS, MINUTE_MS),
    (8 * HOUR_MS, 5 * MINUTE_MS),
    (10 * DAY_MS, HOUR_MS),
    (45 * DAY_MS, 6 * HOUR_MS),
    (MAX_POINTS * DAY_MS, DAY_MS),
)


@dataclass(frozen=True)
class Query:
    dataset: Dataset
    apps: tuple[str, ...] | None  # None is every app
    start_ms: int
    end_ms: int  # the first moment that is left out
    filters: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # a dimension's accepted values
    group_by: tuple[str, ...] = ()  # dimensions, and "app"
    step_ms: int | None = None
    exact: bool = False  # read raw rows, however many
    limits: Mapping[str, int] = field(default_factory=dict)  # how many of a dimension's values an app keeps
    keep_worst: bool = False  # over a limit, the worst values are kept rather than the busiest
    window_starts_ms: tuple[int, ...] = ()  # of windows that all run to the end, and are read in one pass
    whole_wait: bool = False  # a load's total includes its network phases
    # A sample can miss a rare group, and looking for those among the raw rows takes about as long again.
    rare_groups: bool = True

    def __post_init__(self) -> None:
        if unknown := [name for name in self.dimensions if not self.dataset.has(name)]:
            raise InputError(f"{self.dataset.name} have no {' or '.join(unknown)}")

    @property
    def dimensions(self) -> set[str]:
        return {*self.filters, *self.group_by} - {"app"}

    @property
    def default_step_ms(self) -> int:
        span_ms = self.end_ms - self.start_ms
        return next((step_ms for longest_ms, step_ms in _STEPS_MS if span_ms <= longest_ms), 28 * DAY_MS)

    def where(self, **filters: tuple[str, ...]) -> Self:
        return replace(self, filters={**self.filters, **filters})

    def by(self, *dimensions: str) -> Self:
        return replace(self, group_by=dimensions)

    def column(self, name: str) -> str:
        """What a plan's rows call a dimension, or the app."""
        return name if name == "app" else self.dataset.dimension(name).column

    def value_sql(self, name: str) -> str:
        """A dimension, or the app, in a raw row."""
        return name if name == "app" else self.dataset.dimension(name).sql

    def matches(self, bind: Bindings, stored_as: Mapping[str, str] | None = None) -> str:
        """The condition on everything but time."""
        wanted = {} if self.apps is None else {"app": self.apps}
        conditions = [
            f"{(stored_as or {}).get(name) or self.value_sql(name)} IN {bind(list(values), 'Array(String)')}"
            for name, values in (wanted | dict(self.filters)).items()
        ]
        return " AND ".join(conditions) or "1"

    @property
    def during(self) -> str:
        return between(self.start_ms, self.end_ms)

    @property
    def measured_sql(self) -> str:
        value = self.dataset.value
        return f"toUInt32({value} + (kind = 'load') * arraySum(network_ms))" if self.whole_wait else value

    def raw_rows(self, bind: Bindings) -> str:
        """What follows FROM to read each selected row once."""
        return f"{self.dataset.table} FINAL WHERE retracted = 0 AND {self.matches(bind)} AND {self.during}"
