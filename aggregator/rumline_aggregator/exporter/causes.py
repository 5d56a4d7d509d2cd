"""The gauge of what made slow events slow."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from rumline_aggregator.context import Context
from rumline_aggregator.exporter.gauges import Gauges
from rumline_aggregator.exporter.groups import Labels
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.results import Group
from rumline_aggregator.query.slow import ExplainedEvent, latest_slow_events
from rumline_core.model.dimensions import OTHER


def read_slow_by_name(context: Context, of_app: Query) -> Mapping[tuple[str, ...], Sequence[ExplainedEvent]]:
    """By kind and name."""
    query = Query(of_app.dataset, of_app.apps, of_app.start_ms, of_app.end_ms)
    found: dict[tuple[str, ...], list[ExplainedEvent]] = defaultdict(list)
    for event in latest_slow_events(context.engine(), query, context.usual_stages):
        found[event.key].append(event)
    return found


def add_causes(
    gauges: Gauges, labels: Labels, group: Group, slow: Sequence[ExplainedEvent], max_stages: int
) -> None:
    causes = Counter(
        event.cause.stage
        if event.cause.in_network or event.cause.stage in group.stages or not group.stages
        else OTHER
        for event in slow
        if event.cause
    )
    for stage, count in causes.most_common(max_stages):
        description = "Share of the latest slow events in the window that this stage or network phase caused."
        gauges.add("slow_cause_ratio", description, {**labels, "stage": stage}, count / len(slow))
