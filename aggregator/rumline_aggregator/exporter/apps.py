"""The gauges of each app as a whole. They are in every scrape, since the alerts rest on them."""

from collections import defaultdict
from dataclasses import replace

from rumline_aggregator.context import Context
from rumline_aggregator.exporter.gauges import Gauges
from rumline_aggregator.exporter.groups import add_full_score, add_totals
from rumline_aggregator.exporter.windows import Windows
from rumline_aggregator.query.releases import last_event_times
from rumline_core.model.apdex import ZONES, Apdex

# The alert rules need these of each app, whatever the configured windows are.
ALERT_WINDOWS = ("5m", "30m", "1h", "6h")


def add_apps(gauges: Gauges, context: Context, now_ms: int) -> None:
    settings = context.settings
    last_event_ms = last_event_times(context.store)
    for app in sorted({*last_event_ms, *settings.apps}):
        gauges.add(
            "app_apdex_target_ratio", "The APDEX that the app aims at.", {"app": app}, settings.target(app)
        )
    for app, time_ms in last_event_ms.items():
        gauges.add(
            "last_event_timestamp_seconds", "Time of the app's latest event.", {"app": app}, time_ms / 1000
        )

    windows = Windows(context, now_ms, last_event_ms, [*settings.windows, *ALERT_WINDOWS])
    for (app,), groups in windows.read(windows.query).items():
        for window, group in groups.items():
            add_totals(gauges, "app_", {"app": app, "window": window}, group)
    _add_whole_wait(gauges, windows)


def _add_whole_wait(gauges: Gauges, windows: Windows) -> None:
    of_kinds = defaultdict(list)
    for (app, kind), groups in windows.read(replace(windows.query, whole_wait=True).by("kind")).items():
        for window, group in groups.items():
            of_kinds[app, window].append(group.apdex)
            if kind == "load":
                labels = {"app": app, "window": window}
                add_full_score(gauges, "app_load_", labels, group.apdex)
                gauges.add(
                    "app_load_events", "Loads in the window that APDEX counts.", labels, group.apdex.count
                )
    for (app, window), scores in of_kinds.items():
        together = Apdex(*(sum(getattr(score, zone) for score in scores) for zone in ZONES))
        add_full_score(gauges, "app_", {"app": app, "window": window}, together)
