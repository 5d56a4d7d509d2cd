"""The view of web vitals."""

from dataclasses import replace

from rumline_aggregator.page.address import PageParameters
from rumline_aggregator.page.audiences import splitting
from rumline_aggregator.page.charts import Chart, Timeline
from rumline_aggregator.page.fixes import read_fixes
from rumline_aggregator.page.ranking import worst_vitals_first
from rumline_aggregator.page.status import read_nothing
from rumline_aggregator.page.view import PageRequest, Values, View
from rumline_aggregator.query.releases import latest_releases
from rumline_aggregator.query.results import VitalGroup
from rumline_core.model.datasets import WEB_VITALS
from rumline_core.model.vitals import CORE_VITALS, VITALS, Vital

# Google judges a site on each of these by itself.
_JUDGED_DEVICES = {"mobile": "Phones", "desktop": "Desktops"}


class VitalParameters(PageParameters):
    dataset = WEB_VITALS


def read_vitals(page: PageRequest) -> Values:
    engine, query = page.engine, page.query
    found = engine.vitals(query, [(), ("name",), ("device",)])
    if not found.groups:
        return {"overall": None, "notes": found.notes, **read_nothing(page)}

    series = engine.vitals(replace(query, step_ms=query.default_step_ms))
    releases = latest_releases(engine.store, page.app, engine.settings.limits.releases_per_app)
    timeline = Timeline.of(series, releases)
    split_query, dimensions = splitting(page)
    splits = {dimension: engine.vitals(split_query.by(dimension.name)) for dimension in dimensions}
    [overall] = found.by()
    pages = worst_vitals_first(found.by("name"))
    devices = {group.key["device"]: group for group in found.by("device")}
    return {
        "overall": overall,
        "sampled": found.sampled,
        "verdicts": [
            (device, title, devices.get(device), _passes(devices.get(device)))
            for device, title in _JUDGED_DEVICES.items()
            if device in page.filters.get("device", _JUDGED_DEVICES)
        ],
        "pages": pages,
        "fixes": read_fixes(page, pages),
        "step_ms": timeline.step_ms,
        "charts": {metric: _chart(timeline, VITALS[metric]) for metric in overall.vitals},
        "splits": {dimension: worst_vitals_first(split.groups) for dimension, split in splits.items()},
        "notes": list(dict.fromkeys(note for one in (found, series, *splits.values()) for note in one.notes)),
    }


def _passes(group: VitalGroup | None) -> bool | None:
    """As Google judges: INP may be missing, since not every page is clicked. None if LCP or CLS is."""
    ratings = {
        metric: group.vitals[metric].rating for metric in CORE_VITALS if group and metric in group.vitals
    }
    if any(rating != "good" for rating in ratings.values()):
        return False
    return True if {"LCP", "CLS"} <= ratings.keys() else None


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
