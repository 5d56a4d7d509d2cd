"""Every route under /api."""

from functools import partial

from starlette.routing import Route

from rumline_aggregator.api import (
    attribution,
    budgets,
    canary,
    compare,
    digest,
    explain,
    incidents,
    mutes,
    slow,
    tags,
    timings,
    vitals,
)
from rumline_aggregator.api.administration import administration_routes
from rumline_aggregator.api.ci_results import ci_result_route
from rumline_aggregator.api.export import export_route
from rumline_aggregator.api.openapi import openapi_route
from rumline_aggregator.api.status import status_route
from rumline_aggregator.context import Context
from rumline_aggregator.web import on_call
from rumline_aggregator.web.queue import QueryQueue
from rumline_aggregator.web.responses import json_route
from rumline_aggregator.web.submissions import submission_route


def api_routes(context: Context, queue: QueryQueue) -> list[Route]:
    route = partial(json_route, context, queue)
    # Muting must not wait behind heavy questions.
    submission = partial(submission_route, context, queue.separate())
    routes = [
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
        route("/api/incidents", incidents.IncidentsParameters, incidents.incidents),
        route("/api/incident", incidents.IncidentParameters, incidents.incident),
        submission("POST", "/api/acknowledgements", on_call.AcknowledgeParameters, incidents.acknowledge),
        route("/api/mutes", mutes.MutesParameters, mutes.mutes),
        submission("POST", "/api/mutes", on_call.MuteParameters, mutes.add),
        submission("DELETE", "/api/mutes", on_call.LiftParameters, mutes.lift),
        route("/api/budgets", budgets.BudgetParameters, budgets.budgets),
        route("/api/digest", digest.DigestParameters, digest.digest),
        submission("POST", "/api/digest", digest.DigestParameters, digest.send_digest),
        status_route(context, queue),
        *administration_routes(context),
        export_route(context, queue),
        ci_result_route(context, queue),
    ]
    return [*routes, openapi_route(routes)]
