"""Keeping each app's busiest or worst values of a column, and counting the rest as one.

This happens inside the engine, so a flood of random values costs neither memory here nor series.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Self

from rumline_aggregator.query.histograms import Histograms
from rumline_aggregator.query.sql import Bindings
from rumline_core.model.dimensions import OTHER
from rumline_core.store import Store

STAGE = "label"
STAGES_PER_APP = 500

# The upper end of the score's interval, as in intervals.score_interval but from the mean alone. Ranking by it
# keeps a rare value that is surely bad, and lets no flood of values with one event each push it out.
_SCORE = "(sum(points) + 2) / (sum(events) + 4)"
_SCORE_AT_BEST = f"{_SCORE} + 1.96 * sqrt({_SCORE} * (1 - {_SCORE}) / (sum(events) + 4))"


@dataclass(frozen=True)
class TopN:
    histograms: Histograms
    limits: Mapping[str, int]  # by dimension, or STAGE
    # How many of a histogram's values are good, for a query that keeps the worst.
    points_sql: Callable[[Bindings], str] | None = None

    def exceeded(self, store: Store, *, in_background: bool = False) -> Self:
        """With only the limits that some app is over. Ranking is costly, so it is skipped for the others."""
        if not self.limits:
            return self
        bind = Bindings()
        counts = [
            f"SELECT {index} AS of, uniqCombined64({self._column(name)}) AS n "
            f"FROM {self._counts(name, bind)} GROUP BY app"
            for index, name in enumerate(self.limits)
        ]
        sql = f"SELECT of, max(n) FROM ({' UNION ALL '.join(counts)}) GROUP BY of"
        found = {row[0]: row[1] for row in store.query(sql, bind.values, in_background=in_background)}
        over = {name: n for index, (name, n) in enumerate(self.limits.items()) if found.get(index, 0) > n}
        return replace(self, limits=over)

    def sql(self, name: str, bind: Bindings) -> str:
        """An expression over the histograms' columns."""
        column = self._column(name)
        if name not in self.limits:
            return column
        table, order = self._ranking(name, bind)
        kept = (
            f"SELECT app, {column} FROM {table} WHERE {column} != '{OTHER}' "
            f"GROUP BY app, {column} ORDER BY {order}, {column} LIMIT {self.limits[name]:d} BY app"
        )
        spared = "part != 'stage' OR " if name == STAGE else ""
        return f"if({spared}(app, {column}) IN ({kept}), {column}, '{OTHER}')"

    def _ranking(self, name: str, bind: Bindings) -> tuple[str, str]:
        """A table, and the order of its groups."""
        if name == STAGE or not (self.points_sql and self.histograms.plan.query.keep_worst):
            return self._counts(name, bind), "sum(events) DESC"
        totals = replace(self.histograms, timed=False).sql(bind, "total")
        return f"(SELECT *, {self.points_sql(bind)} AS points FROM {totals})", _SCORE_AT_BEST

    def keys(self, bind: Bindings) -> dict[str, str]:
        """The expression of each part of a group's key."""
        group_by = self.histograms.plan.query.group_by
        return {name: self.sql(name, bind) for name in group_by} | self.histograms.time_key

    def _column(self, name: str) -> str:
        return name if name == STAGE else self.histograms.plan.query.column(name)

    def _counts(self, name: str, bind: Bindings) -> str:
        counted = Histograms(self.histograms.plan, () if name == STAGE else (name,), bucketed=(), timed=False)
        return counted.sql(bind, "stage" if name == STAGE else "total")
