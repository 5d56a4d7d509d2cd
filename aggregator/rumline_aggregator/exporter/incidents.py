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
    counts = Counter(own.app for own in incidents)
    for app in sorted({*last_event_times(context.store), *counts}):
        gauges.add("open_incidents", "Incidents that are open.", {"app": app}, counts[app])
    for own in incidents:
        labels = {
            "app": own.app,
            "incident": own.id,
            "measure": own.finding.measure,
            "audience": audience(own.finding.where),
            "stage": own.finding.stage or "",
        }
        gauges.add(
            "incident_started_timestamp_seconds",
            "When an open incident began.",
            labels,
            own.started_ms / 1000,
        )


def watch_source(watcher: Watcher) -> Callable[[Gauges, Context, int], None]:
    def add_watch(gauges: Gauges, _context: Context, _now_ms: int) -> None:
        searched_s = watcher.searched_ms and watcher.searched_ms / 1000
        gauges.add("watch_last_run_timestamp_seconds", "When every app was last searched.", {}, searched_s)
        pending = sum(outbox.pending for outbox in watcher.outboxes)
        gauges.add(
            "notifications_pending", "Messages that their destinations have not taken yet.", {}, pending
        )

    return add_watch
