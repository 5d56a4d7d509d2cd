"""An app's events by release, device, browser and country, and its loads by navigation and cache."""

from grafana_foundation_sdk.builders import table as tables
from grafana_foundation_sdk.builders import timeseries
from grafana_foundation_sdk.models.dashboard import Dashboard

from grafana.source.dashboard import IN_WINDOW, app_variable, make_dashboard, window_variable
from grafana.source.panels import APDEX, COUNT, SECONDS, graph, table
from grafana.source.timings import columns
from rumline_aggregator.exporter.promql import Timings
from rumline_core.model.dimensions import EXPORTED_AUDIENCES

_NOT_ADJUSTED = "Groups differ in who uses them and for what; `rumline compare` adjusts releases for that."


def audiences() -> Dashboard:
    releases = Timings("release", IN_WINDOW, by=("release",))
    return make_dashboard(
        "rumline-audiences",
        "Releases and audiences",
        "Whether a release, or one part of the audience, is slower than the rest.",
        [app_variable(), window_variable()],
        [
            *_section("release"),
            graph(
                "Roll-out", "Events of each release.", {"{{release}}": releases.events()}, COUNT, stacked=True
            ),
            graph("p95 by release", _NOT_ADJUSTED, {"{{release}}": releases.percentile(95)}, SECONDS),
            *(panel for audience in EXPORTED_AUDIENCES for panel in _section(audience)),
            *_section("navigation", "Of loads, by how the user came to the page."),
            *_section(
                "cache", "Of loads, by who answered the document: the browser, a CDN's cache or neither."
            ),
        ],
    )


def _section(label: str, description: str = _NOT_ADJUSTED) -> list[str | timeseries.Panel | tables.Panel]:
    timings = Timings(label, IN_WINDOW, by=(label,))
    return [
        f"By {label}",
        graph(f"APDEX by {label}", description, {"{{" + label + "}}": timings.score()}, APDEX).height(9),
        table(f"Each {label}", "Busiest first.", [label], columns(timings), width=12, sort_by="Events"),
    ]
