"""A collector's health, for Prometheus."""

from collections.abc import Callable, Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from rumline_core.health import Health


class HealthMetrics(Collector):
    def __init__(self, read: Callable[[], Health]) -> None:
        self._read = read

    def collect(self) -> Iterator[Metric]:
        health = self._read()
        for name, count, description in (
            ("beacons_received", health.beacons_received, "Requests to the beacon routes."),
            ("events_accepted", health.events_accepted, "Events written to the spool, repeats included."),
            ("events_shipped", health.events_shipped, "Events handed to the store, repeats included."),
            ("route_changes_measured", health.route_changes_measured, "Route changes sent with a duration."),
            ("worker_restarts", health.worker_restarts, "Workers that ended and were replaced."),
        ):
            yield CounterMetricFamily(f"rumline_{name}", description, count)

        dropped = CounterMetricFamily(
            "rumline_events_dropped", "Events not counted; an unread beacon counts as one.", labels=["reason"]
        )
        for reason, count in health.dropped.items():
            dropped.add_metric([reason], count)
        yield dropped

        waits = CounterMetricFamily(
            "rumline_waits",
            "Waits by whether they could be timed; of transitions, the route changes.",
            labels=["kind", "measured"],
        )
        for measured, by_kind in (("true", health.waits_measured), ("false", health.waits_unmeasured)):
            for kind, count in by_kind.items():
                waits.add_metric([kind, measured], count)
        yield waits

        for name, value, description in (
            ("workers", health.workers, "Workers that are taking beacons."),
            ("shipper_up", health.shipping, "0 if the last attempt to ship the spool failed."),
            ("disk_full", health.disk_full, "1 while the embedded store's disk has no room for beacons."),
            ("spool_bytes", health.spool_bytes, "Size of the beacons that wait for the store."),
            ("spool_limit_bytes", health.spool_limit_bytes, "Size at which the spool refuses beacons."),
            ("spool_age_seconds", health.spool_age_ms / 1000, "Age of the oldest waiting segment."),
            ("spool_rejected_segments", health.rejected_segments, "Segments set aside in spool/rejected."),
        ):
            yield GaugeMetricFamily(f"rumline_{name}", description, value)
