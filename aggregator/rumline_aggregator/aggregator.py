"""The aggregator: its routes, its metrics and its background work."""

import threading
from contextlib import ExitStack
from typing import Self

from starlette.routing import BaseRoute

from rumline_aggregator.api.ci_results import ci_result_routes
from rumline_aggregator.api.compare import compare_routes
from rumline_aggregator.api.export import export_routes
from rumline_aggregator.api.queue import QueryQueue
from rumline_aggregator.api.status import status_routes
from rumline_aggregator.api.timings import timing_routes
from rumline_aggregator.api.vitals import vital_routes
from rumline_aggregator.context import Context
from rumline_aggregator.exporter.snapshot import Snapshot
from rumline_aggregator.page.routes import page_routes
from rumline_aggregator.upkeep.retention import apply_retention
from rumline_aggregator.upkeep.rollups import Roller
from rumline_aggregator.upkeep.vital_rollups import vital_roller
from rumline_core.background import Repeating

ROLLUP_INTERVAL_S = 10
RETENTION_INTERVAL_S = 600
_FIRST_REFRESH_PATIENCE_S = 2


def admin_routes(context: Context) -> list[BaseRoute]:
    queue = QueryQueue()
    return [
        *timing_routes(context, queue),
        *vital_routes(context, queue),
        *compare_routes(context, queue),
        *status_routes(context, queue),
        *export_routes(context, queue),
        *ci_result_routes(context, queue),
        *page_routes(context, queue),
    ]


class Aggregator:
    """Refreshes the metrics and keeps up the store for the length of a `with` block."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._refreshed = threading.Event()
        self.snapshot = Snapshot(context)

    def __enter__(self) -> Self:
        context = self._context
        vitals = vital_roller(context.store, context.clock)
        with ExitStack() as stack:
            # Each rests for as long as it has worked, so that neither can take a whole core from ingestion.
            for work in (
                Repeating("refreshing the metrics", self._refresh, context.settings.refresh, rest=1),
                Repeating("rolling up", Roller(context.store, context.clock).step, ROLLUP_INTERVAL_S, rest=1),
                Repeating("rolling up vitals", vitals.step, ROLLUP_INTERVAL_S, rest=1),
                Repeating("applying retention", self._retain, RETENTION_INTERVAL_S),
            ):
                stack.enter_context(work)
            self._refreshed.wait(_FIRST_REFRESH_PATIENCE_S)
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
