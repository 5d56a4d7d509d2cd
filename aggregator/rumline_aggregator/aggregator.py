"""The aggregator: its routes, its metrics and its background work."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Self

from starlette.routing import BaseRoute

from rumline_aggregator.api.routes import api_routes
from rumline_aggregator.context import Context
from rumline_aggregator.deletion.eraser import finish_interrupted
from rumline_aggregator.exporter.gauges import Gauges
from rumline_aggregator.exporter.incidents import watch_source
from rumline_aggregator.exporter.on_call import add_budgets, add_notifications
from rumline_aggregator.exporter.snapshot import SOURCES, Snapshot
from rumline_aggregator.incidents.lease import Lease
from rumline_aggregator.integrity import Integrity
from rumline_aggregator.notifications.on_duty import OnDuty
from rumline_aggregator.page.routes import page_routes
from rumline_aggregator.rollups.retention import Retention
from rumline_aggregator.rollups.writer import RollupWriter
from rumline_aggregator.web.queue import QueryQueue
from rumline_core.background import Repeating, Step, when_changed
from rumline_core.model.datasets import DATASETS

ROLLUP_INTERVAL_S = 10
QUIET_INTERVAL_S = 39  # one turn longer than a trickle waits to be shipped
_FIRST_CHECK_TIMEOUT_S = 3
_FIRST_REFRESH_TIMEOUT_S = 2


def admin_routes(context: Context) -> list[BaseRoute]:
    queue = QueryQueue(context.catch_up, context.store.cancel)
    return [*api_routes(context, queue), *page_routes(context, queue)]


class Aggregator:
    """Refreshes the metrics and keeps up the store for the length of a `with` block."""

    def __init__(self, context: Context, integrity: Integrity) -> None:
        self._context = context
        self._integrity = integrity
        self._checked = threading.Event()
        self._refreshed = threading.Event()
        self._lease = Lease(context.store)
        self._duty = OnDuty(context, self._lease)
        self._watching = ExitStack()
        self._refreshing = threading.Lock()
        self.snapshot = Snapshot(context, (*SOURCES, self.add_watch))
        context.upkeep.without_watcher = self._without_watcher
        context.upkeep.record_parts = integrity.forget_parts
        context.upkeep.after_deletion.append(self._refresh)

    def __enter__(self) -> Self:
        context, suspendable = self._context, self._context.upkeep.suspendable
        # A few rows are read raw in any case, so their minutes are rolled up many at a time.
        min_rows = context.settings.limits.exact_events // 100
        rollups = {
            dataset.name: self._when_needed(
                RollupWriter(context.store, dataset, context.clock, min_rows=min_rows).step
            )
            for dataset in DATASETS
        }
        # A refresh that was asked for by name is kept to.
        chosen = "refresh" in context.settings.model_fields_set
        refresh = self._catch_up_and_refresh if chosen else self._when_needed(self._refresh)
        with ExitStack() as stack:
            retention = Retention(context.store, context.settings, context.clock_watch)
            stack.enter_context(Repeating("applying retention", suspendable(retention.step), 1))
            stack.enter_context(Repeating("checking the store", suspendable(self._check), 1))
            self._checked.wait(_FIRST_CHECK_TIMEOUT_S)
            # Each rests for as long as it has worked, so that neither can take a whole core from ingestion.
            for work in (
                Repeating("refreshing the metrics", refresh, context.settings.refresh, rest=1),
                *(
                    Repeating(f"rolling up {name}", suspendable(step), ROLLUP_INTERVAL_S, rest=1)
                    for name, step in rollups.items()
                ),
            ):
                stack.enter_context(work)
            stack.enter_context(self._lease.renewing(self._duty.watcher.interval_s))
            stack.enter_context(self._watching).enter_context(self._duty.running())
            stack.enter_context(Repeating("finishing a deletion", lambda: finish_interrupted(context), 10))
            self._refreshed.wait(_FIRST_REFRESH_TIMEOUT_S)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @contextmanager
    def _without_watcher(self) -> Iterator[None]:
        """A watcher remembers incidents and would write them again, so a new one takes over afterwards."""
        self._watching.close()
        try:
            yield
        finally:
            self._duty = OnDuty(self._context, self._lease)
            self._watching.enter_context(self._duty.running())

    def add_watch(self, gauges: Gauges, context: Context, now_ms: int) -> None:
        watch_source(self._duty.watcher)(gauges, context, now_ms)
        add_budgets(gauges, self._duty.budgets)
        add_notifications(gauges, self._duty.notifier)

    def _when_needed(self, step: Step) -> Step:
        """Only this process writes to an embedded store, so it knows when there is nothing new.

        Such a step must not ask for a shipment, or each would give the others something new at every turn.
        """
        health = self._context.local_health
        if self._context.store.shared or not health:
            return step
        settings = self._context.settings
        # The snapshot withdraws figures that are older than three refreshes and a query.
        interval_s = min(QUIET_INTERVAL_S, 2 * settings.refresh + settings.limits.query_seconds - 1)
        return when_changed(step, lambda: health().events_shipped, interval_s)

    def _check(self) -> None:
        try:
            self._integrity.step()
        finally:
            self._checked.set()

    def _catch_up_and_refresh(self) -> None:
        self._context.catch_up()
        self._refresh()

    def _refresh(self) -> None:
        try:
            with self._refreshing:
                self.snapshot.refresh()
        finally:
            self._refreshed.set()
