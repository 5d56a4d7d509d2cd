"""One page, transition or interaction, down to its stages."""

from dataclasses import replace

from grafana_foundation_sdk.models.dashboard import Dashboard

from grafana.source.dashboard import APP, IN_WINDOW, app_variable, make_dashboard, variable, window_variable
from grafana.source.panels import APDEX, SECONDS, SHARE, Column, figure, graph, table
from grafana.source.timings import WHOLE_WAIT, distribution, headline
from rumline_aggregator.exporter.promql import Timings

UID = "rumline-drilldown"

# Grafana fills in a query's variables twice, so a route such as /users/$name would be filled in too.
# Percent-encoded, a name has no dollar sign, quote or line break left.
_CHOSEN_NAME = f'rumline_name_info{{{APP}, encoded_name="${{name:percentencode}}"}}'
_LOADS_ONLY = replace(SECONDS, missing="Only loads have network phases")


def drilldown() -> Dashboard:
    name = Timings("name", f'{IN_WINDOW}, kind="$kind"', among=_CHOSEN_NAME)
    means = name.each("stage_mean_seconds", "stage")

    def at(percentile: int) -> Timings:
        return replace(name, matchers=f'{name.matchers}, percentile="{percentile}"')

    return make_dashboard(
        UID,
        "Drill-down",
        "Where the time of one page, transition or interaction goes.",
        [
            app_variable(),
            variable("name", "Name", f"rumline_events{{{APP}}}"),
            variable("kind", "Kind", _CHOSEN_NAME),
            window_variable(),
        ],
        [
            *headline(name),
            figure(
                "T", "Events up to this long are satisfied.", name.each("apdex_threshold_seconds"), SECONDS
            ),
            graph(
                "APDEX over time",
                f"Of this name alone. {WHOLE_WAIT}",
                {"APDEX": name.score(), "whole wait": name.full_score()},
                APDEX,
            ),
            graph(
                "Stages",
                "Mean time over all ok events, so the stack adds up to the mean total. What no stage covers "
                "is unaccounted, which is negative where stages overlap.",
                {"{{stage}}": name.stage_means()},
                SECONDS,
                stacked=True,
            ),
            table(
                "Stages now",
                "The mean is over all ok events. Percentiles are over the events that have the stage.",
                ["stage"],
                [
                    Column("Mean", means, SECONDS),
                    *(
                        Column(f"p{rank}", at(rank).each("stage_duration_seconds", "stage"), SECONDS)
                        for rank in (50, 95, 99)
                    ),
                ],
                width=12,
            ),
            table(
                "Causes of slow events",
                "The cause of a slow event is the stage or network phase where its extra time went.",
                ["stage"],
                [Column("Share", name.each("slow_cause_ratio", "stage"), SHARE)],
                width=12,
            ).no_value("No slow event with stages"),
            graph(
                "p95 of each stage",
                "Not stacked, because percentiles do not add up.",
                {"{{stage}}": at(95).each("stage_duration_seconds", "stage")},
                SECONDS,
            ),
            graph(
                "Network against front end",
                "Means. The network phases come before a load's total, which is the front end.",
                {
                    "{{phase}}": name.each("network_mean_seconds", "phase"),
                    "front end": f"{name.mean()} and {name.each('network_mean_seconds')}",
                },
                _LOADS_ONLY,
            ),
            *distribution(name),
        ],
    )
