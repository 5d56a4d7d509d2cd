"""The gauges of timed events: by name, by app, and by release and audience, never crossed."""

from collections import Counter
from collections.abc import Mapping

from rumline_aggregator.context import Context
from rumline_aggregator.exporter.gauges import Gauges
from rumline_aggregator.figures.groups import Group, Share
from rumline_aggregator.figures.releases import find_releases, last_event_times
from rumline_aggregator.figures.selection import Selection
from rumline_aggregator.figures.slow import SlowEvent, latest_slow_events
from rumline_core.apdex import ZONES
from rumline_core.clock import parse_span_ms
from rumline_core.events import AUDIENCES, NO_RELEASE, OTHER

# The alert rules need these of each app, whatever the configured windows are.
ALERT_WINDOWS = ("5m", "30m", "1h", "6h")

Labels = Mapping[str, str]


def add_timings(gauges: Gauges, context: Context, now_ms: int) -> None:
    settings, summaries, limits = context.settings, context.summaries, context.settings.limits
    last_event_ms = last_event_times(context.store)
    for app in sorted({*last_event_ms, *settings.apps}):
        gauges.add(
            "app_apdex_target_ratio", "The APDEX that the app aims at.", {"app": app}, settings.target(app)
        )
    for app, time_ms in last_event_ms.items():
        gauges.add(
            "last_event_timestamp_seconds", "Time of the app's latest event.", {"app": app}, time_ms / 1000
        )

    most = {
        "name": limits.names_per_app,
        "release": limits.releases_per_app,
        "country": limits.countries_per_app,
    }
    releases: set[tuple[str, str]] = set()
    with_slow: dict[str, list[Group]] = {}
    for window in dict.fromkeys([*settings.windows, *ALERT_WINDOWS]):
        start_ms = max(0, now_ms - parse_span_ms(window, "a window"))
        apps = tuple(app for app, time_ms in last_event_ms.items() if time_ms >= start_ms)
        if not apps:
            continue
        selection = Selection(apps, start_ms, now_ms + 1)
        plan = summaries.plan(selection)
        levels = ["app", "release", *AUDIENCES] if window in settings.windows else ["app"]
        for level in levels:
            by = tuple(dict.fromkeys(["app", level]))
            for group in summaries.summarise(selection, by, most_stages=0, most=most, plan=plan).groups:
                _add_totals(gauges, f"{level}_", {**group.key, "window": window}, group)
                if level == "release" and group.key["release"] not in (NO_RELEASE, OTHER):
                    releases.add((group.key["app"], group.key["release"]))
        if window in settings.windows:
            names = summaries.summarise(
                selection, ("app", "kind", "name"), most_stages=limits.stages_per_name, most=most, plan=plan
            ).groups
            for group in names:
                _add_name(gauges, {**group.key, "window": window}, group)
            with_slow[window] = [group for group in names if group.slow]

    _add_causes(gauges, context, now_ms, with_slow)
    for release in find_releases(context.store, releases) if releases else ():
        labels = {"app": release.app, "release": release.release}
        description = "Time of the release's first event."
        gauges.add("release_first_seen_timestamp_seconds", description, labels, release.first_ms / 1000)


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


def _add_share(gauges: Gauges, part: str, labels: Labels, share: Share, population: str) -> None:
    gauges.add(f"{part}_mean_seconds", f"Mean over {population}.", labels, share.mean_ms / 1000)
    for percentile, duration_ms in (share.percentiles_ms or {}).items():
        gauges.add(
            f"{part}_duration_seconds",
            "Percentiles over the ok events that have it.",
            {**labels, "percentile": str(percentile)},
            duration_ms / 1000,
        )


def _add_causes(gauges: Gauges, context: Context, now_ms: int, with_slow: Mapping[str, list[Group]]) -> None:
    starts_ms = {window: max(0, now_ms - parse_span_ms(window, "a window")) for window in with_slow}
    examined: dict[tuple[str, ...], list[SlowEvent]] = {}
    for app in {group.key["app"] for groups in with_slow.values() for group in groups}:
        selection = Selection((app,), min(starts_ms.values()), now_ms + 1)
        for event in latest_slow_events(
            context.store, context.summaries, selection, context.settings.slow_ms
        ):
            examined.setdefault((app, event.labels["kind"], event.labels["name"]), []).append(event)
    for window, groups in with_slow.items():
        for group in groups:
            events = [
                e for e in examined.get(tuple(group.key.values()), ()) if e.time_ms >= starts_ms[window]
            ]
            causes = Counter(
                event.cause.stage if event.cause.stage in group.stages or not group.stages else OTHER
                for event in events
                if event.cause
            )
            for stage, count in causes.most_common(context.settings.limits.stages_per_name):
                gauges.add(
                    "slow_cause_ratio",
                    "Share of the latest slow events in the window that this stage caused.",
                    {**group.key, "window": window, "stage": stage},
                    count / len(events),
                )
