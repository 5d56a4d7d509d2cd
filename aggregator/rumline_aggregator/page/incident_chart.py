"""An incident's chart: those who were hit, against everyone else."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from rumline_aggregator.analysis.sentences import audience
from rumline_aggregator.incidents.model import Incident
from rumline_aggregator.page.charts import MS_AXIS, Chart, Timeline, Trace
from rumline_aggregator.page.view import PageRequest
from rumline_aggregator.query.query import TIME, Query
from rumline_aggregator.query.results import Group, Summary, VitalGroup
from rumline_core.clock import HOUR_MS
from rumline_core.model.datasets import TIMINGS, WEB_VITALS
from rumline_core.model.vitals import VITALS

_SHARE_AXIS = {"tickformat": ".0%", "hoverformat": ".1%"}

_Amount = Callable[[Any], float]  # of a group of events or of vitals


class _Figure(NamedTuple):
    """A sum or a ratio of sums, so that everyone else's can be had by subtraction, as no percentile can."""

    title: str
    axis: dict[str, Any]
    numerator: _Amount
    denominator: _Amount | None = None


def _total_ms(group: Group) -> float:
    return (group.mean_ms or 0) * group.outcomes["ok"]


_MEAN_TIME = _Figure("Mean time", MS_AXIS, _total_ms, lambda group: group.outcomes["ok"])
_FIGURES = {
    "network": _MEAN_TIME._replace(title="Mean time, with the network"),
    "errors": _Figure(
        "Errors and timeouts", _SHARE_AXIS, lambda group: group.failed, lambda group: group.apdex.count
    ),
    "abandoned": _Figure(
        "Waits that were given up",
        _SHARE_AXIS,
        lambda group: group.outcomes["aborted"],
        lambda group: group.events,
    ),
    "traffic": _Figure("Events", {}, lambda group: group.events),
}


@dataclass(frozen=True)
class IncidentChart:
    title: str
    audience: str
    step_ms: int
    document: Chart


def read_chart(page: PageRequest, incident: Incident) -> IncidentChart | None:
    """It is of the audience that was hit first, so that a spread shows as everyone else following."""
    finding = incident.timeline[0].findings[0]
    is_vital = finding.measure in VITALS
    figure = _vital_figure(finding.measure) if is_vital else _FIGURES.get(finding.measure, _MEAN_TIME)
    end_ms = min(page.now_ms + 1, (incident.resolved_ms or page.now_ms) + HOUR_MS // 2)
    start_ms = incident.started_ms - max(HOUR_MS // 2, (end_ms - incident.started_ms) // 3)
    query = Query(WEB_VITALS if is_vital else TIMINGS, (incident.app,), max(0, start_ms), end_ms)
    query = replace(query, step_ms=query.default_step_ms, whole_wait=finding.measure == "network")
    hit = _series(page, query.where(**{dimension: (value,) for dimension, value in finding.where.items()}))
    everyone = _series(page, replace(query, step_ms=hit.query.step_ms)) if finding.where else hit
    if not everyone.groups:
        return None

    shaded_ms = [(incident.started_ms, incident.ended_ms or incident.resolved_ms or end_ms)]
    timeline = Timeline.of(everyone, [], shaded_ms)
    hit_at = {group.key[TIME]: group for group in hit.groups}

    def of_hit(amount: _Amount, group: Any) -> float:
        return amount(hit_at[group.key[TIME]]) if group.key[TIME] in hit_at else 0

    def of_others(amount: _Amount, group: Any) -> float:
        return amount(group) - of_hit(amount, group)

    def line(name: str, colour: str, total: Callable[[_Amount, Any], float]) -> Trace:
        def events(group: Any) -> float:
            return total(figure.denominator or figure.numerator, group)

        def value(group: Any) -> float | None:
            if figure.denominator is None:
                return events(group)
            return total(figure.numerator, group) / events(group) if events(group) > 0 else None

        return timeline.line(name, colour, value, events)

    traces = [line("Everyone", "poor", of_hit)]
    if finding.where:
        traces = [line("First hit", "poor", of_hit), line("Everyone else", "accent", of_others)]
    who = audience(finding.where) if finding.where else ""
    return IncidentChart(figure.title, who, timeline.step_ms, timeline.chart(traces, figure.axis))


def _vital_figure(metric: str) -> _Figure:
    def samples(group: VitalGroup) -> float:
        return group.vitals[metric].count if metric in group.vitals else 0

    def not_good(group: VitalGroup) -> float:
        return samples(group) and samples(group) - group.vitals[metric].counts["good"]

    return _Figure(f"Page views whose {metric} is not good", _SHARE_AXIS, not_good, samples)


def _series(page: PageRequest, query: Query) -> Summary[Any]:
    """Never from a sample: the difference of two estimates could be anything."""

    def read(query: Query) -> Summary[Any]:
        return (
            page.engine.timings(query, max_stages=0)
            if query.dataset is TIMINGS
            else page.engine.vitals(query)
        )

    return read(replace(query, exact=page.engine.plan(query).sampled))
