"""The gauges of timed events by release, by kind, by audience and by tag, never crossed."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from rumline_aggregator.context import Context
from rumline_aggregator.exporter.gauges import Detail, Gauges
from rumline_aggregator.exporter.groups import Labels, add_totals
from rumline_aggregator.exporter.windows import ByWindow, Key, Windows, traffic_shares
from rumline_aggregator.query.releases import find_releases, last_event_times
from rumline_core.model.dimensions import CACHE, EXPORTED_AUDIENCES, NAVIGATION, NO_RELEASE, OTHER, TAG_PREFIX


def offer_audiences(gauges: Gauges, context: Context, now_ms: int) -> None:
    windows = Windows(context, now_ms, last_event_times(context.store), context.settings.windows)
    for name in ("release", "kind", *EXPORTED_AUDIENCES):
        found = windows.read(windows.query.by(name))
        for (app, value), share in traffic_shares(found).items():
            write = partial(_write, f"{name}_", {"app": app, name: value}, found[app, value])
            gauges.offer(Detail(app, name, share, write))
        if name == "release":
            _add_first_events(gauges, context, found)


def offer_delivery(gauges: Gauges, context: Context, now_ms: int) -> None:
    """Loads by how they were navigated to, and by who answered their document."""
    windows = Windows(context, now_ms, last_event_times(context.store), context.settings.windows)
    # From raw rows, since a gauge cannot say that it comes from a sample.
    loads = replace(windows.query, exact=True).where(kind=("load",))
    for name in (NAVIGATION.name, CACHE.name):
        found = windows.read(loads.by(name))
        for (app, value), share in traffic_shares(found).items():
            write = partial(_write, f"{name}_", {"app": app, name: value}, found[app, value])
            gauges.offer(Detail(app, name, share, write))


def offer_tags(gauges: Gauges, context: Context, now_ms: int) -> None:
    settings = context.settings
    for key in settings.export_tags:
        name = TAG_PREFIX + key
        windows = Windows(context, now_ms, last_event_times(context.store), settings.windows)
        # From raw rows, since a gauge cannot say that it comes from a sample.
        query = replace(windows.query, exact=True, limits={name: settings.limits.exported_tag_values})
        found = windows.read(query.by(name))
        for (app, value), share in traffic_shares(found).items():
            write = partial(_write, "tag_", {"app": app, "tag": key, "value": value}, found[app, value])
            gauges.offer(Detail(app, name, share, write))


def _write(prefix: str, labels: Labels, groups: ByWindow, gauges: Gauges) -> None:
    for window, group in groups.items():
        add_totals(gauges, prefix, {**labels, "window": window}, group)


def _add_first_events(gauges: Gauges, context: Context, by_release: Mapping[Key, ByWindow]) -> None:
    named = {(app, release) for app, release in by_release if release not in (NO_RELEASE, OTHER)}
    for release in find_releases(context.store, named) if named else ():
        labels = {"app": release.app, "release": release.release}
        description = "Time of the release's first event."
        gauges.add("release_first_seen_timestamp_seconds", description, labels, release.first_ms / 1000)
