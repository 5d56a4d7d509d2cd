"""The gauges of one group of timed events."""

from collections.abc import Mapping

from rumline_aggregator.exporter.gauges import Gauges
from rumline_aggregator.query.results import Group, StageFigures
from rumline_core.model.apdex import ZONES, Apdex

Labels = Mapping[str, str]


def add_totals(gauges: Gauges, prefix: str, labels: Labels, group: Group) -> None:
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
        band = f"{low_ms / 1000:g}s+" if high_ms is None else f"{low_ms / 1000:g}-{high_ms / 1000:g}s"
        add("band_events", "Ok events in the window, by latency band.", count, band=band)
        low_ms = high_ms or 0


def add_full_score(gauges: Gauges, prefix: str, labels: Labels, apdex: Apdex) -> None:
    description = "APDEX of the whole wait: a load counts with its network phases."
    gauges.add(f"{prefix}full_apdex_score", description, labels, apdex.score)


def add_stages(gauges: Gauges, labels: Labels, group: Group) -> None:
    for stage, figures in group.stages.items():
        _add_part(gauges, "stage", {**labels, "stage": stage}, figures, "all ok events; the means stack")
    for phase, figures in group.network.items():
        _add_part(gauges, "network", {**labels, "phase": phase}, figures, "the ok loads that have it")


def _add_part(gauges: Gauges, part: str, labels: Labels, figures: StageFigures, population: str) -> None:
    gauges.add(f"{part}_mean_seconds", f"Mean over {population}.", labels, figures.mean_ms / 1000)
    for percentile, duration_ms in (figures.percentiles_ms or {}).items():
        gauges.add(
            f"{part}_duration_seconds",
            "Percentiles over the ok events that have it.",
            {**labels, "percentile": str(percentile)},
            duration_ms / 1000,
        )
