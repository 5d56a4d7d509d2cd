"""Every route under /api."""

from functools import partial

from starlette.routing import Route

from rumline_aggregator.api import (
    attribution,
    canary,
    compare,
    explain,
    incidents,
    slow,
    tags,
    timings,
    vitals,
)
from rumline_aggregator.api.administration import administration_routes
from rumline_aggregator.api.ci_results import ci_result_route
from rumline_aggregator.api.export import export_route
from rumline_aggregator.api.status import status_route
from rumline_aggregator.context import Context
from rumline_aggregator.web.queue import QueryQueue
from rumline_aggregator.web.responses import json_route


def api_routes(context: Context, queue: QueryQueue) -> list[Route]:
    route = partial(json_route, context, queue)
    return [
        route("/api/summary", timings.SummaryParameters, timings.summary),
        route("/api/series", timings.SeriesParameters, timings.series),
        route("/api/slow", slow.SlowParameters, slow.slow),
        route("/api/event", slow.EventParameters, slow.event),
        route("/api/attribution", attribution.AttributionParameters, attribution.attribution),
        route("/api/opportunities", attribution.OpportunityParameters, attribution.opportunities),
        route("/api/vitals/opportunities", vitals.VitalOpportunityParameters, vitals.opportunities),
        route("/api/tags", tags.TagParameters, tags.tags),
        route("/api/vitals", vitals.VitalParameters, vitals.vitals),
        route("/api/compare", compare.CompareParameters, compare.compare),
        route("/api/canary", canary.CanaryParameters, canary.canary),
        route("/api/explain", explain.ExplainParameters, explain.explain),
        route("/api/incidents", incidents.IncidentParameters, incidents.incidents),
        status_route(context, queue),
        *administration_routes(context),
        export_route(context, queue),
        ci_result_route(context, queue),
    ]
