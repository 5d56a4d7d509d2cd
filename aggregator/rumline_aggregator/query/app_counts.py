"""The raw rows of every app, for a reader that asks about the same ranges for each."""

from functools import cache

from rumline_aggregator.analysis.traffic import TimeRange
from rumline_aggregator.query.query import Query
from rumline_core.model.datasets import DATASETS
from rumline_core.store import Store


class AppCounts:
    """One statement counts a range for all apps, and its answer is remembered."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._rows = cache(self._count_rows)

    def apps(self, span: TimeRange) -> set[str]:
        return {app for _, app in self._rows(span)}

    def count(self, query: Query) -> int:
        rows = self._rows(TimeRange(query.start_ms, query.end_ms))
        return sum(rows.get((query.dataset.name, app), 0) for app in query.apps or ())

    def _count_rows(self, span: TimeRange) -> dict[tuple[str, str], int]:
        sql = " UNION ALL ".join(
            f"SELECT '{dataset.name}', app, count() FROM {dataset.table} "
            f"WHERE {Query(dataset, None, *span).during} GROUP BY app"
            for dataset in DATASETS
        )
        return {(dataset, app): count for dataset, app, count in self._store.query(sql)}
