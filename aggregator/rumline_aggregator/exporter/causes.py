"""The gauge of what made slow events slow."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from rumline_aggregator.context import Context
from rumline_aggregator.exporter.gauges import Gauges
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.results import Group
from rumline_aggregator.query.slow import latest_slow_events
from rumline_core.clock import parse_span_ms
from rumline_core.model.datasets import TIMINGS
from rumline_core.model.dimensions import OTHER


def add_causes(
    gauges: Gauges, context: Context, now_ms: int, names: Sequence[tuple[Mapping[str, str], Group]]
) -> None:
    """`names` holds the labels and figures of each name in each window."""
    settings = context.settings
    starts_ms = {window: max(0, now_ms - parse_span_ms(window, "a window")) for window in settings.windows}
    examined = defaultdict(list)
    for app in {labels["app"] for labels, group in names if group.slow}:
        query = Query(TIMINGS, (app,), min(starts_ms.values()), now_ms + 1)
        for event in latest_slow_events(context.engine(), query, context.usual_stages):
            examined[app, *event.key].append(event)

    for labels, group in names:
        of_name = examined.get((labels["app"], labels["kind"], labels["name"]), ())
        events = [event for event in of_name if event.time_ms >= starts_ms[labels["window"]]]
        causes = Counter(
            event.cause.stage if event.cause.stage in group.stages or not group.stages else OTHER
            for event in events
            if event.cause
        )
        for stage, count in causes.most_common(settings.limits.stages_per_name):
            gauges.add(
                "slow_cause_ratio",
                "Share of the latest slow events in the window that this stage caused.",
                {**labels, "stage": stage},
                count / len(events),
            )
