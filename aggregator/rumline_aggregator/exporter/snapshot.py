"""What a scrape reads: the figures of the last refresh, or none of them if they cannot be trusted."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rumline_aggregator.context import Context
from rumline_aggregator.exporter.ci_results import add_ci_results
from rumline_aggregator.exporter.gauges import Gauges
from rumline_aggregator.exporter.timings import add_timings
from rumline_aggregator.exporter.vitals import add_vitals

# Each adds its gauges as of the given time.
GaugeSource = Callable[[Gauges, Context, int], None]
SOURCES: tuple[GaugeSource, ...] = (add_timings, add_vitals, add_ci_results)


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
        # A refresh that hangs never fails, so figures also go when they are this old.
        self._fresh_ms = 1000 * (3 * context.settings.refresh + context.settings.limits.query_seconds)

    def refresh(self) -> None:
        began_s, now_ms = time.monotonic(), self._context.clock()
        gauges = Gauges()
        try:
            for source in self._sources:
                source(gauges, self._context, now_ms)
            self._last = _Refresh(gauges.exposition(), now_ms, time.monotonic() - began_s)
        except Exception:
            self._failed = True
            raise
        self._failed = False

    def exposition(self) -> bytes:
        last = self._last
        fresh = (
            last is not None and not self._failed and self._context.clock() - last.time_ms <= self._fresh_ms
        )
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
