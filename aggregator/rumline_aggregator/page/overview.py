"""The first view: one number, and the way down to its cause."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from rumline_aggregator.compare.wording import band_labels
from rumline_aggregator.page import trends
from rumline_aggregator.page.charts import Timeline
from rumline_aggregator.page.ranking import worst_first
from rumline_aggregator.page.status import read_status
from rumline_aggregator.page.view import Values, View, Visit
from rumline_aggregator.page.vitals import apps_with_vitals
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import TIME, Query
from rumline_aggregator.query.releases import latest_releases
from rumline_aggregator.query.results import Group, Summary
from rumline_core.model.dimensions import AUDIENCES, OTHER
from rumline_core.model.events import UNACCOUNTED
from rumline_core.store import QueryLimitError


def read_overview(visit: Visit) -> Values:
    context, limits = visit.context, visit.context.settings.limits
    engine, query = context.engine(), visit.selection
    overall = engine.timings(query, max_stages=0)
    if not overall.groups:
        has_vitals = bool(apps_with_vitals(visit, [visit.app]))
        return {"overall": None, "has_vitals": has_vitals, "notes": overall.notes, **read_status(visit)}

    names = engine.timings(query.by("kind", "name"), max_stages=limits.stages_per_name)
    # Stages over time mean little across names, and cost the most.
    one_name = len(names.groups) == 1
    series = engine.timings(
        replace(query, step_ms=query.default_step_ms), max_stages=limits.stages_per_name if one_name else 0
    )
    audiences = {audience: _by_audience(engine, query.by(audience)) for audience in AUDIENCES}
    assert series.query.step_ms
    timeline = Timeline(
        series.query.start_ms,
        series.query.end_ms,
        series.query.step_ms,
        {group.key[TIME]: group for group in series.groups},
        latest_releases(context.store, visit.app, limits.releases_per_app),
    )
    colours = _stage_colours(names.groups)
    summarised = [overall, names, series, *filter(None, audiences.values())]
    return {
        "overall": overall.groups[0],
        "target": context.settings.target(visit.app),
        "names": worst_first(names.groups),
        "audiences": {name: found and worst_first(found.groups) for name, found in audiences.items()},
        "colours": colours,
        "band_labels": band_labels(context.settings.bands_ms),
        "step_ms": series.query.step_ms,
        "charts": {
            "apdex": trends.apdex_chart(timeline, context.settings.target(visit.app)),
            "percentiles": trends.percentile_chart(timeline),
            "bands": trends.band_chart(timeline, context.settings.bands_ms),
            "stages": trends.stage_chart(timeline, colours) if one_name else None,
        },
        "notes": list(dict.fromkeys(note for found in summarised for note in found.notes)),
    }


def _by_audience(engine: Engine, query: Query) -> Summary[Group] | None:
    """Within another audience this needs raw events. None if there are too many of those to read."""
    try:
        return engine.timings(query, max_stages=0)
    except QueryLimitError:
        return None


def _stage_colours(groups: Sequence[Group]) -> dict[str, str]:
    """A stage has one colour under every name."""
    spent_ms: Counter[str] = Counter()
    for group in groups:
        for stage, share in group.stages.items():
            if stage not in (OTHER, UNACCOUNTED):
                spent_ms[stage] += round(share.mean_ms * group.outcomes["ok"])
    return {stage: trends.series_colour(place) for place, (stage, _) in enumerate(spent_ms.most_common())}


OVERVIEW = View("", "Overview", "overview.html", read_overview)
