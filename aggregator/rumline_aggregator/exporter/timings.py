"""The gauges of timed events: by name, by app, and by release and audience, never crossed."""

from collections.abc import Iterator, Mapping, Sequence

from rumline_aggregator.context import Context
from rumline_aggregator.exporter.causes import add_causes
from rumline_aggregator.exporter.gauges import Gauges
from rumline_aggregator.query.query import WINDOW, Query
from rumline_aggregator.query.releases import find_releases, last_event_times
from rumline_aggregator.query.results import Group, StageFigures
from rumline_core.clock import parse_span_ms
from rumline_core.model.apdex import ZONES
from rumline_core.model.datasets import TIMINGS
from rumline_core.model.dimensions import EXPORTED_AUDIENCES, NO_RELEASE, OTHER

# The alert rules need these of each app, whatever the configured windows are.
ALERT_WINDOWS = ("5m", "30m", "1h", "6h")

Labels = Mapping[str, str]


def add_timings(gauges: Gauges, context: Context, now_ms: int) -> None:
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

    apps = tuple(last_event_ms)
    for labels, group in _windows(context, apps, now_ms, [*settings.windows, *ALERT_WINDOWS], [()]):
        _add_totals(gauges, "app_", labels, group)

    names = []
    releases = set()
    levels = [("kind", "name"), *((column,) for column in ("release", *EXPORTED_AUDIENCES))]
    for labels, group in _windows(context, apps, now_ms, settings.windows, levels):
        if "name" in labels:
            _add_name(gauges, labels, group)
            names.append((labels, group))
        else:
            [column] = labels.keys() - {"app", "window"}
            _add_totals(gauges, f"{column}_", labels, group)
            if column == "release" and labels["release"] not in (NO_RELEASE, OTHER):
                releases.add((labels["app"], labels["release"]))

    add_causes(gauges, context, now_ms, names)
    for release in find_releases(context.store, releases) if releases else ():
        labels = {"app": release.app, "release": release.release}
        description = "Time of the release's first event."
        gauges.add("release_first_seen_timestamp_seconds", description, labels, release.first_ms / 1000)


def _windows(
    context: Context,
    apps: tuple[str, ...],
    now_ms: int,
    windows: Sequence[str],
    levels: Sequence[Sequence[str]],
) -> Iterator[tuple[Labels, Group]]:
    """A level is the columns by which an app's events are grouped."""
    if not apps:
        return
    limits, top = context.settings.limits, context.top_n
    windows = list(dict.fromkeys(windows))
    starts_ms = [max(0, now_ms - parse_span_ms(window, "a window")) for window in windows]
    query = Query(TIMINGS, apps, min(starts_ms), now_ms + 1, limits=top, window_starts_ms=tuple(starts_ms))
    engine = context.engine()
    for level in levels:
        stages = limits.stages_per_name if "name" in level else 0
        summary = engine.timings(query.by("app", *level), max_stages=stages)
        for group in summary.groups:
            yield {**group.key, "window": windows[group.key[WINDOW]]}, group


def band_label(low_ms: int, high_ms: int | None) -> str:
    return f"{low_ms / 1000:g}s+" if high_ms is None else f"{low_ms / 1000:g}-{high_ms / 1000:g}s"


def _add_totals(gauges: Gauges, prefix: str, labels: Labels, group: Group) -> None:
    def add(name: str, description: str, value: float | None, **more: str) -> None:
        gauges.add(prefix + name, description, {**labels, **more}, value)

    add("apdex_score", "APDEX in the window, from 0 to 1.", group.apdex.score)
    for zone in ZONES:
        add("events", "Events in the window, by APDEX zone.", getattr(group.apdex, zone), zone=zone)
    for outcome, count in group.outcomes.items():
        add("outcome_events", "Events in the window, by outcome.", count, outcome=outcome)
    add("slow_events", "Events in the window that took longer than slow_ms.", group.slow)
    for percentile, total_ms in group.percentiles_ms.items():
        add("duration_seconds", "Percentiles of ok events.", total_ms / 1000, percentile=str(percentile))
    low_ms = 0
    for high_ms, count in group.bands:
        add(
            "band_events",
            "Ok events in the window, by latency band.",
            count,
            band=band_label(low_ms, high_ms),
        )
        low_ms = high_ms or 0


def _add_name(gauges: Gauges, labels: Labels, group: Group) -> None:
    _add_totals(gauges, "", labels, group)
    t_ms = group.apdex.t_ms
    gauges.add("apdex_threshold_seconds", "APDEX's threshold T.", labels, t_ms and t_ms / 1000)
    for stage, share in group.stages.items():
        _add_share(gauges, "stage", {**labels, "stage": stage}, share, "all ok events; the means stack")
    for phase, share in group.network.items():
        _add_share(gauges, "network", {**labels, "phase": phase}, share, "the ok loads that have it")


def _add_share(gauges: Gauges, part: str, labels: Labels, share: StageFigures, population: str) -> None:
    gauges.add(f"{part}_mean_seconds", f"Mean over {population}.", labels, share.mean_ms / 1000)
    for percentile, duration_ms in (share.percentiles_ms or {}).items():
        gauges.add(
            f"{part}_duration_seconds",
            "Percentiles over the ok events that have it.",
            {**labels, "percentile": str(percentile)},
            duration_ms / 1000,
        )
