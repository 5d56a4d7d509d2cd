"""The view of web vitals."""

from dataclasses import replace

from rumline_aggregator.page.address import PageParameters
from rumline_aggregator.page.audiences import says_something, splitting, tag_names
from rumline_aggregator.page.charts import MS_AXIS, Chart, Timeline
from rumline_aggregator.page.status import read_nothing
from rumline_aggregator.page.view import PageRequest, Values, View
from rumline_aggregator.query.ranking import worst_vitals_first
from rumline_aggregator.query.releases import latest_releases
from rumline_aggregator.query.results import VitalGroup
from rumline_aggregator.query.vital_opportunities import read_vital_opportunities
from rumline_core.model.datasets import WEB_VITALS
from rumline_core.model.vitals import VITALS, Vital


class VitalParameters(PageParameters):
    dataset = WEB_VITALS


def read_vitals(page: PageRequest) -> Values:
    engine, query = page.engine, page.query
    found = engine.vitals(query, [(), ("name",)])
    if not found.groups:
        return {"overall": None, "notes": found.notes, **read_nothing(page)}

    series = engine.vitals(replace(query, step_ms=query.default_step_ms))
    releases = latest_releases(engine.store, page.app, engine.settings.limits.releases_per_app)
    timeline = Timeline.of(series, releases)
    split_query, dimensions = splitting(page)
    splits = {dimension: engine.vitals(split_query.by(dimension.name)) for dimension in dimensions}
    [overall] = found.by()
    return {
        "overall": overall,
        "sampled": found.sampled,
        "to_fix": read_vital_opportunities(engine, query),
        "pages": worst_vitals_first(found.by("name")),
        "tag_names": tag_names(dimensions),
        "step_ms": timeline.step_ms,
        "charts": {metric: _chart(timeline, VITALS[metric]) for metric in overall.vitals},
        "splits": {
            dimension: worst_vitals_first(split.groups)
            for dimension, split in splits.items()
            if says_something(dimension, split.groups)
        },
        "notes": list(dict.fromkeys(note for one in (found, series, *splits.values()) for note in one.notes)),
    }


def _chart(timeline: Timeline[VitalGroup], vital: Vital) -> Chart:
    def p75(group: VitalGroup) -> float | None:
        return group.vitals[vital.metric].p75 if vital.metric in group.vitals else None

    def samples_read(group: VitalGroup) -> float:
        figures = group.vitals.get(vital.metric)
        return figures.count / figures.weight if figures else 0

    line = timeline.line("p75", "accent", p75, samples_read)
    highest = max([vital.poor_above, *filter(None, line["y"])])
    axis = {"hoverformat": ".3f", "range": [0, 1.12 * highest], **(MS_AXIS if vital.unit else {})}
    return timeline.chart([line], axis, {"good": vital.good_upto, "poor": vital.poor_above})


VITALS_VIEW = View("vitals", "Web vitals", "vitals.html", read_vitals, VitalParameters)
