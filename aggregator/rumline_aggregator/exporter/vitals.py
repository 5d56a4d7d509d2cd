"""The gauges of web vitals: by page, by app, by device and by release, never crossed."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import partial

from rumline_aggregator.context import Context
from rumline_aggregator.exporter.gauges import Detail, Gauges
from rumline_aggregator.exporter.windows import window_start_ms
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.results import VitalGroup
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
    """Those of apps and devices are added, since an alert rests on them. The rest are offered."""
    windows = context.settings.windows
    offered: dict[tuple[str, str, str], dict[str, VitalGroup]] = defaultdict(dict)
    samples: Counter[str] = Counter()
    for window in dict.fromkeys([*windows, VITAL_ALERT_WINDOW]):
        query = Query(WEB_VITALS, None, window_start_ms(window, now_ms), now_ms + 1, limits=context.top_n)
        levels = list(_STEMS) if window in windows else [_BY_DEVICE]
        for group in context.engine().vitals(query, levels).groups:
            app, level = group.key["app"], tuple(group.key)
            if level == ("app",):
                samples[app] += group.samples
            if level in (("app",), _BY_DEVICE):
                _add_group(gauges, window, group)
            else:
                offered[app, level[1], group.key[level[1]]][window] = group
    for (app, name, _), groups in offered.items():
        share = sum(group.samples for group in groups.values()) / samples[app]
        gauges.offer(Detail(app, f"vital_{name}", share, partial(_write, groups)))


def _write(groups: Mapping[str, VitalGroup], gauges: Gauges) -> None:
    for window, group in groups.items():
        _add_group(gauges, window, group)


def _add_group(gauges: Gauges, window: str, group: VitalGroup) -> None:
    stem = _STEMS[tuple(group.key)]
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
