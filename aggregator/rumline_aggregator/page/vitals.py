"""The view of web vitals."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rumline_aggregator.page.charts import Chart, Timeline
from rumline_aggregator.page.status import read_status
from rumline_aggregator.page.view import PageParameters, Values, View, Visit
from rumline_aggregator.query.query import TIME, Query
from rumline_aggregator.query.releases import latest_releases
from rumline_aggregator.query.results import VitalGroup
from rumline_core.model.datasets import WEB_VITALS
from rumline_core.model.vitals import CORE_VITALS, VITALS, Vital

_TABLES = {"name": "Page", "device": "Device", "release": "Release"}


class VitalParameters(PageParameters):
    dataset = WEB_VITALS


def read_vitals(visit: Visit) -> Values:
    context, limits = visit.context, visit.context.settings.limits
    engine, query = context.engine(), visit.selection
    found = engine.vitals(query, [(), *((column,) for column in _TABLES)])
    if not found.groups:
        return {"overall": None, "notes": found.notes, **read_status(visit)}

    series = engine.vitals(replace(query, step_ms=query.default_step_ms))
    assert series.query.step_ms
    points: Mapping[int, VitalGroup] = {group.key[TIME]: group for group in series.groups}
    releases = latest_releases(context.store, visit.app, limits.releases_per_app)
    timeline = Timeline(series.query.start_ms, series.query.end_ms, series.query.step_ms, points, releases)
    [overall] = found.by()
    return {
        "overall": overall,
        "VITALS": VITALS,
        "CORE_VITALS": CORE_VITALS,
        "step_ms": series.query.step_ms,
        "charts": {metric: _chart(timeline, VITALS[metric]) for metric in overall.vitals},
        "tables": [
            (column, heading, sorted(found.by(column), key=lambda group: -group.not_good))
            for column, heading in _TABLES.items()
        ],
        "notes": list(dict.fromkeys(found.notes + series.notes)),
    }


def apps_with_vitals(visit: Visit, apps: Sequence[str]) -> set[str]:
    """For the views of events, which would otherwise call an app that sends only vitals silent."""
    found = visit.context.engine().vitals(Query(WEB_VITALS, tuple(apps), *visit.range_ms).by("app"))
    return {group.key["app"] for group in found.groups}


def _chart(timeline: Timeline[VitalGroup], vital: Vital) -> Chart:
    def p75(group: VitalGroup) -> float | None:
        return group.vitals[vital.metric].p75 if vital.metric in group.vitals else None

    line = timeline.line("p75", "accent", p75)
    highest = max([vital.poor_above, *filter(None, line["y"])])
    axis = {"ticksuffix": " ms", "tickformat": ",~f", "hoverformat": ",.0f"} if vital.unit else {}
    levels = {
        f"good ≤ {vital.format(vital.good_upto)}": vital.good_upto,
        f"poor > {vital.format(vital.poor_above)}": vital.poor_above,
    }
    return timeline.chart([line], {"hoverformat": ".3f", "range": [0, 1.12 * highest], **axis}, levels)


VITALS_VIEW = View("vitals", "Web vitals", "vitals.html", read_vitals, VitalParameters)
