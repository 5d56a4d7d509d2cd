"""The first view: is anything wrong now, how fast are we, and what should we fix first?"""

from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from itertools import islice

from rumline_aggregator.answers.comparison_text import band_labels
from rumline_aggregator.budgets.judging import count_broken
from rumline_aggregator.incidents.storage import MAX_INCIDENTS, scan_incidents
from rumline_aggregator.notifications.handling import read_handling
from rumline_aggregator.notifications.mutes import read_mutes
from rumline_aggregator.page import trends
from rumline_aggregator.page.address import PageParameters
from rumline_aggregator.page.audiences import read_audiences, tag_names
from rumline_aggregator.page.charts import Timeline
from rumline_aggregator.page.opportunities import vitals_to_fix
from rumline_aggregator.page.status import read_nothing
from rumline_aggregator.page.view import PageRequest, Values, View
from rumline_aggregator.page.worsening import on_incident, read_worsening
from rumline_aggregator.query.load_ends import first_content_end_ms
from rumline_aggregator.query.opportunities import read_opportunities
from rumline_aggregator.query.ranking import worst_first
from rumline_aggregator.query.releases import latest_releases
from rumline_aggregator.query.slow import count_events
from rumline_aggregator.query.targets import TargetSelection
from rumline_aggregator.query.visitor_counts import count_visitors


class OverviewParameters(PageParameters):
    incident: str = ""


def read_overview(page: PageRequest) -> Values:
    context, engine, query = page.context, page.engine, page.query
    limits, target = context.settings.limits, context.settings.target(page.app)
    relevant = (
        incident
        for incident in scan_incidents(context.store, page.app, *page.range_ms)
        if incident.may_hit(page.filters) or incident.id == page.text("incident")
    )
    incidents = list(islice(relevant, MAX_INCIDENTS))
    handlings = read_handling(
        context.store, incidents, read_mutes(context.store, page.now_ms) if incidents else ()
    )
    overall = engine.timings(query, max_stages=0)
    if not overall.groups:
        return {"overall": None, "handlings": handlings, "notes": overall.notes, **read_nothing(page)}

    names = engine.timings(query.by("kind", "name"), max_stages=limits.stages_per_name)
    # Stages over time mean little across names, and cost the most.
    one_name = len(names.groups) == 1
    over_time = replace(query, step_ms=query.default_step_ms)
    series = engine.timings(over_time, max_stages=limits.stages_per_name if one_name else 0)
    releases = latest_releases(context.store, page.app, limits.releases_per_app)
    shaded_ms = [
        (incident.started_ms, incident.ended_ms or incident.resolved_ms or query.end_ms)
        for incident in incidents
    ]
    timeline = Timeline.of(series, releases, shaded_ms)
    # Finding what got worse is mostly Python's work and the rest is the store's, so they run side by side.
    with ThreadPoolExecutor(1) as beside:
        first_ms = min(timeline.points, default=query.start_ms)
        search = beside.submit(copy_context().run, read_worsening, page, releases, first_ms)
        whole_wait = engine.timings(replace(query, whole_wait=True))
        content_from_ms = first_content_end_ms(engine, query)
        audiences = read_audiences(page)
        gains = read_opportunities(
            engine, query, TargetSelection(grouping="mixed"), limit=1, with_visitors=False
        )
    worsening = search.result()
    if content_from_ms:
        timeline = replace(timeline, marks_ms={"loads end at content": content_from_ms})
    summaries = [overall, names, series, whole_wait, *(split.summary for split in audiences if split.summary)]
    slower = worsening.slower_names if worsening else {}
    return {
        "incidents": incidents,
        "handlings": handlings,
        "broken_budgets": count_broken(context, page.app) if page.window else 0,
        "worsening": worsening and worsening.without(incidents),
        "slower": slower,
        "overall": overall.groups[0],
        "whole_wait": next(iter(whole_wait.groups), None),
        "slow": count_events(engine, overall, "slow"),
        "visitors": count_visitors(engine, query).get(()),
        "gains": gains.summary,
        "vitals": vitals_to_fix(page, 1),
        "content_from_ms": content_from_ms,
        "tag_names": tag_names(split.dimension for split in audiences),
        "target": target,
        "names": sorted(
            worst_first(names.groups),
            key=lambda group: -slower.get((group.key["kind"], group.key["name"]), 0),
        ),
        "audiences": audiences,
        "band_labels": band_labels(context.settings.bands_ms),
        "step_ms": timeline.step_ms,
        "series_sampled": series.sampled,
        "charts": {
            "apdex": trends.apdex_chart(timeline, target),
            "percentiles": trends.percentile_chart(timeline),
            "bands": trends.band_chart(timeline, context.settings.bands_ms),
            "stages": trends.stage_chart(timeline) if one_name else None,
        },
        "notes": list(dict.fromkeys(note for summary in summaries for note in summary.notes)),
    }


OVERVIEW = View("", "Overview", "overview.html", read_overview, OverviewParameters, complete=on_incident)
