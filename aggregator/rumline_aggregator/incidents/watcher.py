"""Watching every app on a timer, keeping what is found, and handing it to the outboxes."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache

from rumline_aggregator.analysis.traffic import TimeRange
from rumline_aggregator.context import Context
from rumline_aggregator.incidents.detector import SHORT
from rumline_aggregator.incidents.lease import RENEW_S, Lease
from rumline_aggregator.incidents.lifecycle import MEMORY_MS, AppWatch
from rumline_aggregator.incidents.model import Incident
from rumline_aggregator.incidents.storage import read_deliveries, read_incidents, write_incident
from rumline_aggregator.notifications.destinations import configured_destinations
from rumline_aggregator.notifications.outbox import Outbox
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.traffic import StoredTraffic
from rumline_core.background import Repeating
from rumline_core.clock import DAY_MS
from rumline_core.errors import RumlineError
from rumline_core.model.datasets import DATASETS, TIMINGS
from rumline_core.store import QueryLimitError, Store
from rumline_core.text import printable

log = logging.getLogger("rumline")

MAX_INTERVAL_S = 30
# For this long after an incident's end, its messages are still tried.
RETRY_MS = DAY_MS

_MIN_INTERVAL_S = 2
_REFRESHES_A_SEARCH = 3
_OUTBOX_INTERVAL_S = 0.5


class Watcher:
    def __init__(self, context: Context, lease: Lease | None = None) -> None:
        self._context = context
        self._lease = lease or Lease(context.store)
        self._apps: dict[str, AppWatch] = {}
        self.outboxes = [
            Outbox(destination, context.store, context.admin_url, lambda: self._lease.held)
            for destination in configured_destinations(context.settings)
        ]
        self.searched_ms: int | None = None  # None while another aggregator watches

    @contextmanager
    def running(self) -> Iterator[None]:
        """Each destination has a thread, so one that hangs holds up nothing."""
        context = self._context
        interval_s = min(MAX_INTERVAL_S, max(_MIN_INTERVAL_S, _REFRESHES_A_SEARCH * context.settings.refresh))
        with ExitStack() as stack:
            if context.store.shared:
                stack.callback(self._release)
                stack.enter_context(
                    Repeating("renewing the lease", self._lease.renew, min(RENEW_S, interval_s))
                )
            for outbox in self.outboxes:
                name = f"sending to {outbox.destination.label}"
                stack.enter_context(Repeating(name, outbox.send, _OUTBOX_INTERVAL_S))
            stack.enter_context(Repeating("watching for incidents", self.step, interval_s, rest=1))
            yield

    def step(self) -> None:
        context, now_ms = self._context, self._context.clock()
        if not self._lease.held:
            self._apps, self.searched_ms = {}, None
            for outbox in self.outboxes:
                outbox.update((), ())
            return
        context.catch_up()
        incidents = {own.id: own for own in read_incidents(context.store, start_ms=now_ms - RETRY_MS)}
        self._hand_over(incidents)
        counts = _Counts(context.store)
        apps = {*self._apps, *counts.apps(SHORT.recent(now_ms))}
        apps |= {own.app for own in incidents.values() if own.status == "open"}
        self._apps = {app: self._apps.get(app) or AppWatch(app) for app in sorted(apps)}
        engine, too_large = context.engine(), None
        for app, watch in self._apps.items():
            traffic = StoredTraffic(engine, Query(TIMINGS, (app,), 0, now_ms), counts.count)
            known = [
                own
                for own in incidents.values()
                if own.app == app and (own.resolved_ms or now_ms) > now_ms - MEMORY_MS
            ]
            try:
                changed = watch.step(traffic, known, now_ms)
            except QueryLimitError as error:
                too_large = error  # which must not blind the watch to the other apps
                continue
            for incident in changed:
                self._keep(incident, incidents)
        if too_large:
            raise too_large
        self.searched_ms = now_ms

    def _keep(self, incident: Incident, incidents: dict[str, Incident]) -> None:
        if not self._lease.held:
            return
        before = incidents.get(incident.id)
        if before is None:
            incident = replace(incident, destinations=tuple(own.destination.key for own in self.outboxes))
        write_incident(self._context.store, incident)
        incidents[incident.id] = incident
        if before is None or before.status != incident.status:
            said = printable(f"{incident.app}: {incident.text}")
            log.info("incident %s is %s in %s", incident.id, incident.status, said)
            self._hand_over(incidents)

    def _hand_over(self, incidents: dict[str, Incident]) -> None:
        delivered = read_deliveries(self._context.store, incidents.values())
        for outbox in self.outboxes:
            outbox.update(incidents.values(), delivered)

    def _release(self) -> None:
        with suppress(RumlineError):  # it runs out by itself
            self._lease.release()


class _Counts:
    """Every app asks about the same ranges, so one statement counts for all."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._rows = cache(self._count_rows)

    def apps(self, span: TimeRange) -> set[str]:
        return {app for _, app in self._rows(span)}

    def count(self, query: Query) -> int:
        rows = self._rows(TimeRange(query.start_ms, query.end_ms))
        return sum(rows.get((query.dataset.name, app), 0) for app in query.apps or ())

    def _count_rows(self, span: TimeRange) -> dict[tuple[str, str], int]:
        counts = (
            f"SELECT '{own.name}', app, count() FROM {own.table} WHERE {Query(own, None, *span).during}"
            for own in DATASETS
        )
        sql = " UNION ALL ".join(f"{count} GROUP BY app" for count in counts)
        return {(dataset, app): count for dataset, app, count in self._store.query(sql)}
