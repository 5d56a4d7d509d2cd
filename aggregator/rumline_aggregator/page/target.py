"""The view of one request, script, resource or host."""

from dataclasses import replace

from rumline_aggregator.page.address import PageParameters
from rumline_aggregator.page.charts import MS_AXIS, Timeline
from rumline_aggregator.page.opportunities import OPPORTUNITIES
from rumline_aggregator.page.view import PageRequest, Values, View
from rumline_aggregator.query.attribution import TargetFigures, read_targets
from rumline_aggregator.query.opportunities import DEFAULT_SPEEDUP, read_opportunities
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.releases import latest_releases
from rumline_aggregator.query.results import Summary
from rumline_aggregator.query.slow import ExplainedEvent, latest_events
from rumline_aggregator.query.targets import TargetSelection
from rumline_aggregator.web.target_parameters import Speedup, TargetType
from rumline_core.errors import InputError
from rumline_core.model.dimensions import DIMENSIONS
from rumline_core.model.events import DOCUMENT

_SPLITS = ("name", "release", "device", "browser", "os", "country")
_MAX_ROWS = 500_000  # of a sample; the view reads it many times
_MAX_VALUES = 50
_RECENT_EVENTS = 500
_LISTED_EVENTS = 10


class TargetViewParameters(PageParameters):
    type: TargetType = None
    target: str = ""
    host: str = ""
    speedup: Speedup = DEFAULT_SPEEDUP


def read_target(page: PageRequest) -> Values:
    given, engine, query = TargetViewParameters.of(page.given), page.engine, page.query
    if not (given.target or given.host):
        raise InputError("this view needs a target or a host")
    selection = TargetSelection(
        given.type or "", given.target, given.host, with_documents=given.type == DOCUMENT
    )
    summed = replace(selection, grouping="host")  # all that is selected has one host

    def read(asked: Query) -> Summary[TargetFigures]:
        return read_targets(engine, asked, summed, max_rows=_MAX_ROWS)

    overall = read(query)
    if not overall.groups:
        return {"given": given, "overall": None, "notes": overall.notes}
    series = read(replace(query, step_ms=query.default_step_ms))
    timeline = Timeline.of(
        series, latest_releases(engine.store, page.app, engine.settings.limits.releases_per_app)
    )
    line = timeline.line("Mean", "accent", lambda point: point.mean, lambda point: point.events_read)

    def waited_ms(event: ExplainedEvent) -> int:
        if selection.with_documents:
            return event.whole_wait_ms - event.total_ms
        host = f"{given.host}/"
        return sum(
            one.ms for one in event.targets if one.target == given.target or one.target.startswith(host)
        )

    recent = latest_events(engine, query, selection.names_any(), _RECENT_EVENTS)
    return {
        "given": given,
        "overall": overall.groups[0],
        "sampled": overall.sampled,
        "gains": read_opportunities(
            engine, query, summed if given.host else selection, given.speedup, limit=1
        ).summary,
        "step_ms": timeline.step_ms,
        "chart": timeline.chart([line], MS_AXIS),
        "members": read_targets(engine, query, selection, max_rows=_MAX_ROWS).groups if given.host else [],
        "splits": {DIMENSIONS[name]: read(query.by(name)).groups for name in _SPLITS},
        "max_values": _MAX_VALUES,
        "events": sorted(recent, key=lambda event: (not event.trace, -waited_ms(event)))[:_LISTED_EVENTS],
        "recent": len(recent),
        "notes": overall.notes,
    }


TARGET = View("target", "Target", "target.html", read_target, TargetViewParameters, parent=OPPORTUNITIES)
