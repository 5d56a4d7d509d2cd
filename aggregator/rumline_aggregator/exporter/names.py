"""The gauges of each page and transition."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import quote

from rumline_aggregator.context import Context
from rumline_aggregator.exporter.causes import add_causes, read_slow_by_name
from rumline_aggregator.exporter.gauges import Detail, Gauges
from rumline_aggregator.exporter.groups import add_full_score, add_stages, add_totals
from rumline_aggregator.exporter.windows import ByWindow, Key, Windows, traffic_shares, window_start_ms
from rumline_aggregator.query.releases import last_event_times
from rumline_aggregator.query.slow import ExplainedEvent


def offer_names(gauges: Gauges, context: Context, now_ms: int) -> None:
    settings = context.settings
    windows = Windows(context, now_ms, last_event_times(context.store), settings.windows)
    by_name = windows.query.by("kind", "name")
    whole_wait = windows.read(replace(by_name, whole_wait=True))

    def write(key: Key, groups: ByWindow, slow: Sequence[ExplainedEvent], of_name: Gauges) -> None:
        app, kind, name = key
        labels = {"app": app, "kind": kind, "name": name}
        description = "Always 1. The name percent-encoded, which is safe in any dashboard's query."
        of_name.add("name_info", description, labels | {"encoded_name": quote(name, safe="")}, 1)
        for window, group in groups.items():
            in_window = labels | {"window": window}
            add_totals(of_name, "", in_window, group)
            t_ms = group.apdex.t_ms
            of_name.add("apdex_threshold_seconds", "APDEX's threshold T.", in_window, t_ms and t_ms / 1000)
            if waited := whole_wait.get(key, {}).get(window):
                add_full_score(of_name, "", in_window, waited.apdex)
            add_stages(of_name, in_window, group)
            start_ms = window_start_ms(window, now_ms)
            recent = [event for event in slow if event.time_ms >= start_ms]
            add_causes(of_name, in_window, group, recent, settings.limits.stages_per_name)

    # An app at a time: the percentiles of all apps' stages together can pass the limit on a query's memory.
    for app in sorted({app for app, *_ in whole_wait}):
        of_app = replace(by_name, apps=(app,))
        found = windows.read(of_app, settings.limits.stages_per_name)
        has_slow = any(group.slow for groups in found.values() for group in groups.values())
        slow = read_slow_by_name(context, of_app) if has_slow else {}
        for key, share in traffic_shares(found).items():
            gauges.offer(Detail(app, "name", share, partial(write, key, found[key], slow.get(key[1:], ()))))
