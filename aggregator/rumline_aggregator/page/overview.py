"""The first view: one number, and the way down to its cause."""

from collections import Counter
from collections.abc import Sequence

from rumline_aggregator.api.timings import default_step_ms
from rumline_aggregator.compare.wording import band_labels
from rumline_aggregator.figures.groups import Group, Summary
from rumline_aggregator.figures.releases import latest_releases
from rumline_aggregator.figures.summaries import TIME, Plan
from rumline_aggregator.page import trends
from rumline_aggregator.page.charts import Timeline
from rumline_aggregator.page.ranking import worst_first
from rumline_aggregator.page.status import read_status
from rumline_aggregator.page.view import Values, View, Visit
from rumline_aggregator.page.vitals import apps_with_vitals
from rumline_core.model.dimensions import AUDIENCES, OTHER
from rumline_core.model.events import UNACCOUNTED
from rumline_core.store import QueryLimitError


def read_overview(visit: Visit) -> Values:
    context, selection = visit.context, visit.selection
    summaries, limits = context.summaries, context.settings.limits
    only_raw = sum(audience in selection.filters for audience in AUDIENCES) > 1
    plan = summaries.plan(selection, only_raw=only_raw)
    overall = summaries.summarise(selection, most_stages=0, plan=plan)
    if not overall.groups:
        has_vitals = bool(apps_with_vitals(visit, [visit.app]))
        return {"overall": None, "has_vitals": has_vitals, "notes": overall.notes, **read_status(visit)}

    names = summaries.summarise(
        selection,
        ("kind", "name"),
        most={"name": limits.names_per_app},
        most_stages=limits.stages_per_name,
        plan=plan,
    )
    # Stages over time mean little across names, and cost the most.
    one_name = len(names.groups) == 1
    series = summaries.summarise(
        selection,
        step_ms=default_step_ms(selection.end_ms - selection.start_ms),
        most_stages=limits.stages_per_name if one_name else 0,
        exact=only_raw,
    )
    audiences = {audience: _by_audience(visit, audience, plan) for audience in AUDIENCES}
    assert series.step_ms
    timeline = Timeline(
        series.start_ms,
        series.end_ms,
        series.step_ms,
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
        "step_ms": series.step_ms,
        "charts": {
            "apdex": trends.apdex_chart(timeline, context.settings.target(visit.app)),
            "percentiles": trends.percentile_chart(timeline),
            "bands": trends.band_chart(timeline, context.settings.bands_ms),
            "stages": trends.stage_chart(timeline, colours) if one_name else None,
        },
        "notes": list(dict.fromkeys(note for found in summarised for note in found.notes)),
    }


def _by_audience(visit: Visit, audience: str, plan: Plan) -> Summary | None:
    """Within another audience this needs raw events. None if there are too many of those to read."""
    selection = visit.selection
    crossed = any(other in selection.filters for other in AUDIENCES if other != audience)
    try:
        return visit.context.summaries.summarise(
            selection,
            (audience,),
            most={"country": visit.context.settings.limits.countries_per_app},
            most_stages=0,
            plan=None if crossed else plan,
        )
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
