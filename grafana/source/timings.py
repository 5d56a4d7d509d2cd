"""The panels that describe a set of events, be it an app's, a name's or an audience's."""

from dataclasses import replace

from grafana_foundation_sdk.builders import stat, timeseries

from grafana.source.panels import APDEX, COUNT, SAMPLE, SECONDS, SHARE, Column, figure, graph
from rumline_aggregator.exporter.promql import Timings
from rumline_core.model.apdex import SMALL_SAMPLE

WHOLE_WAIT = "The whole wait also counts a load's time in the network and the server."

_WHOLE = replace(SHARE, highest=1)


def headline(timings: Timings) -> list[stat.Panel]:
    """Five figures, 20 wide."""
    return [
        figure(
            "APDEX",
            "Satisfied events plus half of the tolerating ones, as a share of all. Blue is Excellent, green "
            "Good, yellow Fair, orange Poor and red Unacceptable. NS means that there were no events.",
            timings.score(),
            APDEX,
        ),
        figure(
            "Events",
            f"The events behind the score. Orange under {SMALL_SAMPLE}, where it is a small sample.",
            timings.events(),
            SAMPLE,
        ),
        figure("p95", "95% of ok events took this long or less.", timings.percentile(95), SECONDS),
        figure("Slow", "The share of events that took longer than slow_ms.", timings.slow_share(), SHARE),
        figure("Failed", "The share of events that were errors or timeouts.", timings.failed_share(), SHARE),
    ]


def columns(timings: Timings) -> list[Column]:
    return [
        Column("APDEX", timings.score(), APDEX),
        Column("Events", timings.events(), SAMPLE),
        Column("p50", timings.percentile(50), SECONDS),
        Column("p95", timings.percentile(95), SECONDS),
        Column("Slow", timings.slow_share(), SHARE),
        Column("Failed", timings.failed_share(), SHARE),
    ]


def distribution(timings: Timings) -> list[timeseries.Panel]:
    """Four graphs, on two lines."""
    return [
        graph(
            "Percentiles",
            "The total time of ok events.",
            {"p{{percentile}}": timings.each("duration_seconds", "percentile")},
            SECONDS,
        ),
        graph(
            "Latency bands",
            "The share of ok events in each band. A band includes its upper edge.",
            {"{{band}}": timings.shares("band_events", "band")},
            _WHOLE,
            stacked=True,
        ),
        graph(
            "Events by zone",
            "Satisfied is up to T and tolerating up to 4T. The rest, and all failures, are frustrated.",
            {"{{zone}}": timings.each("events", "zone")},
            COUNT,
            stacked=True,
            colours={"satisfied": "green", "tolerating": "yellow", "frustrated": "red"},
        ),
        graph(
            "Slow and failed",
            "Shares of all events. One event can be both.",
            {"slow": timings.slow_share(), "failed": timings.failed_share()},
            SHARE,
            colours={"slow": "orange", "failed": "red"},
        ),
    ]
