"""The view of web vitals."""

from collections.abc import Mapping, Sequence
from functools import partial

from rumline_aggregator.api.timings import default_step_ms
from rumline_aggregator.figures.releases import latest_releases
from rumline_aggregator.figures.selection import Selection
from rumline_aggregator.figures.summaries import TIME
from rumline_aggregator.figures.vital_source import VITAL_COLUMNS
from rumline_aggregator.figures.vitals import VitalGroup
from rumline_aggregator.page.charts import Chart, Timeline
from rumline_aggregator.page.status import read_status
from rumline_aggregator.page.view import Values, View, Visit
from rumline_core.model.vitals import CORE_VITALS, VITALS, Vital

_TABLES = {"name": "Page", "device": "Device", "release": "Release"}


def read_vitals(visit: Visit) -> Values:
    context, selection, limits = visit.context, visit.selection, visit.context.settings.limits
    most = {"name": limits.names_per_app, "release": limits.releases_per_app}
    summarise = partial(context.vitals.summarise, selection, most=most)
    found = summarise([(), *((column,) for column in _TABLES)])
    if not found.groups:
        return {"overall": None, "notes": found.notes, **read_status(visit)}

    series = summarise(step_ms=default_step_ms(selection.end_ms - selection.start_ms))
    assert series.step_ms
    points: Mapping[int, VitalGroup] = {group.key[TIME]: group for group in series.groups}
    releases = latest_releases(context.store, visit.app, limits.releases_per_app)
    timeline = Timeline(series.start_ms, series.end_ms, series.step_ms, points, releases)
    [overall] = found.by()
    return {
        "overall": overall,
        "VITALS": VITALS,
        "CORE_VITALS": CORE_VITALS,
        "step_ms": series.step_ms,
        "charts": {metric: _chart(timeline, VITALS[metric]) for metric in overall.vitals},
        "tables": [
            (column, heading, sorted(found.by(column), key=lambda group: -group.not_good))
            for column, heading in _TABLES.items()
        ],
        "notes": list(dict.fromkeys(found.notes + series.notes)),
    }


def apps_with_vitals(visit: Visit, apps: Sequence[str]) -> set[str]:
    """For the views of events, which would otherwise call an app that sends only vitals silent."""
    found = visit.context.vitals.summarise(Selection(tuple(apps), *visit.range_ms), [("app",)])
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


VITALS_VIEW = View("vitals", "Web vitals", "vitals.html", read_vitals, filters=VITAL_COLUMNS)
