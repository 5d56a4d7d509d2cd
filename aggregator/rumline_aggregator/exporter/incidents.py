"""The gauges of open incidents, and of the watch for them."""

from collections import Counter
from collections.abc import Callable

from rumline_aggregator.analysis.sentences import audience
from rumline_aggregator.context import Context
from rumline_aggregator.exporter.gauges import Gauges
from rumline_aggregator.incidents.storage import read_incidents
from rumline_aggregator.incidents.watcher import Watcher
from rumline_aggregator.query.releases import last_event_times


def add_incidents(gauges: Gauges, context: Context, _now_ms: int) -> None:
    incidents = read_incidents(context.store, only_open=True)
    counts = Counter(incident.app for incident in incidents)
    for app in sorted({*last_event_times(context.store), *counts}):
        gauges.add("open_incidents", "Incidents that are open.", {"app": app}, counts[app])
    for incident in incidents:
        labels = {
            "app": incident.app,
            "incident": incident.id,
            "measure": incident.finding.measure,
            "audience": audience(incident.finding.where),
            "stage": incident.finding.stage or "",
        }
        gauges.add(
            "incident_started_timestamp_seconds",
            "When an open incident began.",
            labels,
            incident.started_ms / 1000,
        )


def watch_source(watcher: Watcher) -> Callable[[Gauges, Context, int], None]:
    def add_watch(gauges: Gauges, _context: Context, _now_ms: int) -> None:
        searched_s = watcher.searched_ms and watcher.searched_ms / 1000
        gauges.add("watch_last_run_timestamp_seconds", "When every app was last searched.", {}, searched_s)
        gauges.add(
            "watch_problems",
            "Searches for incidents that fail or are behind. The status says why.",
            {},
            len(list(watcher.problems())),
        )

    return add_watch
