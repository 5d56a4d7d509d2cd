"""The aggregator: its routes, its metrics and its background work."""

import threading
from contextlib import ExitStack
from typing import Self

from starlette.routing import BaseRoute

from rumline_aggregator.api.routes import api_routes
from rumline_aggregator.context import Context
from rumline_aggregator.exporter.snapshot import Snapshot
from rumline_aggregator.page.routes import page_routes
from rumline_aggregator.rollups.retention import apply_retention
from rumline_aggregator.rollups.writer import RollupWriter
from rumline_aggregator.web.queue import QueryQueue
from rumline_core.background import Repeating
from rumline_core.model.datasets import DATASETS

ROLLUP_INTERVAL_S = 10
RETENTION_INTERVAL_S = 600
_FIRST_REFRESH_TIMEOUT_S = 2


def admin_routes(context: Context) -> list[BaseRoute]:
    queue = QueryQueue()
    return [*api_routes(context, queue), *page_routes(context, queue)]


class Aggregator:
    """Refreshes the metrics and keeps up the store for the length of a `with` block."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._refreshed = threading.Event()
        self.snapshot = Snapshot(context)

    def __enter__(self) -> Self:
        context = self._context
        writers = [(data.name, RollupWriter(context.store, data, context.clock)) for data in DATASETS]
        with ExitStack() as stack:
            # Each rests for as long as it has worked, so that neither can take a whole core from ingestion.
            for work in (
                Repeating("refreshing the metrics", self._refresh, context.settings.refresh, rest=1),
                *(Repeating(f"rolling up {n}", w.step, ROLLUP_INTERVAL_S, rest=1) for n, w in writers),
                Repeating("applying retention", self._retain, RETENTION_INTERVAL_S),
            ):
                stack.enter_context(work)
            self._refreshed.wait(_FIRST_REFRESH_TIMEOUT_S)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def _refresh(self) -> None:
        try:
            self.snapshot.refresh()
        finally:
            self._refreshed.set()

    def _retain(self) -> None:
        apply_retention(self._context.store, self._context.settings, self._context.clock())
