"""What a scrape reads: the figures of the last refresh, or none of them if they cannot be trusted."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rumline_aggregator.context import Context
from rumline_aggregator.exporter import budget
from rumline_aggregator.exporter.apps import add_apps
from rumline_aggregator.exporter.audiences import offer_audiences, offer_delivery, offer_tags
from rumline_aggregator.exporter.ci_results import add_ci_results
from rumline_aggregator.exporter.gauges import Gauges
from rumline_aggregator.exporter.incidents import add_incidents
from rumline_aggregator.exporter.names import offer_names
from rumline_aggregator.exporter.vitals import add_vitals
from rumline_core.store import QueryLimitError

log = logging.getLogger("rumline")

# Each adds its gauges as of the given time. One that meets a query's limit costs only its own.
GaugeSource = Callable[[Gauges, Context, int], None]
SOURCES: tuple[GaugeSource, ...] = (
    offer_names,
    offer_audiences,
    offer_delivery,
    offer_tags,
    add_vitals,
    add_ci_results,
    add_incidents,
)


@dataclass(frozen=True)
class _Refresh:
    text: bytes
    time_ms: int
    took_s: float


class Snapshot:
    def __init__(self, context: Context, sources: Sequence[GaugeSource] = SOURCES) -> None:
        self._context = context
        self._sources = sources
        self._last: _Refresh | None = None
        self._failed = False
        self._skipped: set[str] = set()
        self._progress_ms = 0

    def refresh(self) -> None:
        began_s, now_ms = time.monotonic(), self._context.clock()
        gauges = Gauges(self._note_progress)
        try:
            add_apps(gauges, self._context, now_ms)
            for source in self._sources:
                self._add(gauges, source, now_ms)
            budget.spend(gauges, self._context.settings.limits.series)
            self._last = _Refresh(gauges.exposition(), now_ms, time.monotonic() - began_s)
        except Exception:
            self._failed = True
            raise
        self._failed = False
        self._note_progress()

    def exposition(self) -> bytes:
        last = self._last
        fresh = last is not None and not self._failed and not self._hangs(last)
        gauges = Gauges()
        gauges.add("store_up", "1 if the last refresh succeeded and its figures are fresh.", {}, int(fresh))
        interval_s = self._context.settings.refresh
        gauges.add("refresh_interval_seconds", "The configured time between refreshes.", {}, interval_s)
        if last:
            gauges.add(
                "last_refresh_timestamp_seconds", "Time of the last good refresh.", {}, last.time_ms / 1000
            )
            gauges.add("refresh_duration_seconds", "How long the last good refresh took.", {}, last.took_s)
        return gauges.exposition() + (last.text if last and fresh else b"")

    def _add(self, gauges: Gauges, source: GaugeSource, now_ms: int) -> None:
        part = source.__name__.partition("_")[2]  # of add_vitals, "vitals"
        try:
            source(gauges, self._context, now_ms)
            self._skipped.discard(part)
        except QueryLimitError as error:
            if part not in self._skipped:
                log.warning("the metrics of %s are left out: %s", part, error)
            self._skipped.add(part)
        description = "1 if these metrics are missing, wholly or in part, because a query met its limits."
        gauges.add("refresh_skipped", description, {"part": part}, int(part in self._skipped))

    def _note_progress(self) -> None:
        self._progress_ms = self._context.clock()

    def _hangs(self, last: _Refresh) -> bool:
        """A refresh that hangs never fails. One that is merely slow keeps getting answers, or is resting."""
        settings = self._context.settings
        timeout_s = 3 * settings.refresh + settings.limits.query_seconds + last.took_s
        return self._context.clock() - self._progress_ms > 1000 * timeout_s
