"""The gauges of web vitals: by page, by app, by device and by release, never crossed."""

from rumline_aggregator.context import Context
from rumline_aggregator.exporter.gauges import Gauges
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.results import VitalGroup
from rumline_core.clock import parse_span_ms
from rumline_core.model.datasets import WEB_VITALS

# The alert needs this window of each device, whatever the configured windows are.
VITAL_ALERT_WINDOW = "1h"

_BY_DEVICE = ("app", "device")
_STEMS = {
    ("app",): "app_vital",
    _BY_DEVICE: "device_vital",
    ("app", "release"): "release_vital",
    ("app", "name"): "vital",
}


def add_vitals(gauges: Gauges, context: Context, now_ms: int) -> None:
    settings = context.settings
    for window in dict.fromkeys([*settings.windows, VITAL_ALERT_WINDOW]):
        start_ms = max(0, now_ms - parse_span_ms(window, "a window"))
        query = Query(WEB_VITALS, None, start_ms, now_ms + 1, limits=context.top_n)
        stems = _STEMS if window in settings.windows else {_BY_DEVICE: _STEMS[_BY_DEVICE]}
        found = context.engine().vitals(query, list(stems))
        for level, stem in stems.items():
            for group in found.by(*level):
                _add_group(gauges, stem, window, group)


def _add_group(gauges: Gauges, stem: str, window: str, group: VitalGroup) -> None:
    for metric, figures in group.vitals.items():
        labels = {**group.key, "window": window, "metric": metric}
        gauges.add(f"{stem}_samples", "Vitals in the window, each id once.", labels, figures.count)
        if figures.vital.unit:
            seconds = round(figures.p75 / 1000, 6)
            gauges.add(
                f"{stem}_p75_seconds", "The 75th percentile of LCP, INP, FCP or TTFB.", labels, seconds
            )
        else:
            gauges.add(f"{stem}_p75_score", "The 75th percentile of CLS.", labels, figures.p75)
        for rating, share in figures.shares.items():
            description = "Share of the samples with this rating, at Google's thresholds."
            gauges.add(f"{stem}_rating_ratio", description, {**labels, "rating": rating}, share)
