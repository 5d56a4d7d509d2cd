"""Keeping each app's busiest values of a column, and counting the rest as one.

This happens inside the engine, so a flood of random values costs neither memory here nor series.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from rumline_aggregator.query.histograms import Histograms
from rumline_aggregator.query.sql import Bindings
from rumline_core.model.dimensions import OTHER
from rumline_core.store import Store

STAGE = "label"
STAGES_PER_APP = 500


@dataclass(frozen=True)
class TopN:
    histograms: Histograms
    limits: Mapping[str, int]  # by dimension, or STAGE

    def exceeded(self, store: Store, *, in_background: bool = False) -> Self:
        """With only the limits that some app is over. Ranking is costly, so it is skipped for the others."""
        if not self.limits:
            return self
        bind = Bindings()
        counts = [
            f"SELECT {index} AS of, uniqCombined64({name}) AS n FROM {self._counts(name, bind)} GROUP BY app"
            for index, name in enumerate(self.limits)
        ]
        sql = f"SELECT of, max(n) FROM ({' UNION ALL '.join(counts)}) GROUP BY of"
        found = {row[0]: row[1] for row in store.query(sql, bind.values, in_background=in_background)}
        over = {name: n for index, (name, n) in enumerate(self.limits.items()) if found.get(index, 0) > n}
        return replace(self, limits=over)

    def sql(self, name: str, bind: Bindings) -> str:
        """An expression over the histograms' columns."""
        if name not in self.limits:
            return name
        busiest = (
            f"SELECT app, {name} FROM {self._counts(name, bind)} WHERE {name} != '{OTHER}' "
            f"GROUP BY app, {name} ORDER BY sum(events) DESC, {name} LIMIT {self.limits[name]:d} BY app"
        )
        spared = "part != 'stage' OR " if name == STAGE else ""
        return f"if({spared}(app, {name}) IN ({busiest}), {name}, '{OTHER}')"

    def _counts(self, name: str, bind: Bindings) -> str:
        plan = self.histograms.plan
        timeless = replace(plan, query=replace(plan.query, step_ms=None, window_starts_ms=()))
        counted = Histograms(
            timeless, () if name == STAGE else (name,), (), condition=self.histograms.condition
        )
        return counted.sql(bind, "stage" if name == STAGE else "total")
