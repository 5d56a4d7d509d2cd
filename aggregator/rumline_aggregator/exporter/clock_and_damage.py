"""The metrics of Rumline's own clock and store. Unlike the figures, they are there while the store is not."""

from collections.abc import Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from rumline_aggregator.integrity import Integrity
from rumline_core.clock_watch import ClockWatch


class ClockMetrics(Collector):
    def __init__(self, watch: ClockWatch) -> None:
        self._watch = watch

    def collect(self) -> Iterator[Metric]:
        offset_s, jumps = self._watch.state.offset_ms / 1000, self._watch.jumps
        yield GaugeMetricFamily("rumline_clock_offset_seconds", "System clock less trusted time.", offset_s)
        yield CounterMetricFamily("rumline_clock_jumps", "Jumps of the system clock, and long stops.", jumps)


class DamageMetrics(Collector):
    def __init__(self, integrity: Integrity) -> None:
        self._integrity = integrity

    def collect(self) -> Iterator[Metric]:
        found = self._integrity
        for name, value, description in (
            ("damaged_parts", len(found.parts), "Parts that are broken or missing."),
            ("damaged_periods", sum(map(len, found.days.values())), "Days that have lost events or vitals."),
            (
                "rebuilt_periods",
                found.repairs,
                "Periods whose ledger or rollups were wrong, since the start.",
            ),
        ):
            yield GaugeMetricFamily(f"rumline_store_{name}", description, value)
