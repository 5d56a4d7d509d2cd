"""/api/vitals"""

from functools import partial

from starlette.routing import Route

from rumline_aggregator.api.documents import Document
from rumline_aggregator.api.parameters import RANGE, Parameters
from rumline_aggregator.api.queue import QueryQueue
from rumline_aggregator.api.responses import json_route
from rumline_aggregator.context import Context
from rumline_aggregator.figures.summaries import MOST_GROUPS
from rumline_aggregator.figures.vital_source import VITAL_COLUMNS
from rumline_aggregator.figures.vitals import VitalGroup
from rumline_core.clock import format_time


def vital_routes(context: Context, queue: QueryQueue) -> list[Route]:
    known = ("app", *VITAL_COLUMNS, *RANGE, "by", "limit", "exact")
    return [json_route("/api/vitals", queue, known, partial(vitals, context))]


def vitals(context: Context, parameters: Parameters) -> Document:
    selection, by = parameters.selection(context.clock()), parameters.choices("by", VITAL_COLUMNS)
    most = dict.fromkeys(VITAL_COLUMNS, parameters.count("limit", MOST_GROUPS, 2 * MOST_GROUPS))
    found = context.vitals.summarise(selection, [(), by], most=most, exact=parameters.flag("exact"))
    document = {
        "app": parameters.required("app"),
        "from": format_time(found.start_ms),
        "to": format_time(found.end_ms),
        "approximate": found.approximate,
        "notes": found.notes,
        "vitals": _vitals_document(found.by()[0]) if found.groups else {},
    }
    groups = [{"key": group.key, "vitals": _vitals_document(group)} for group in found.by(*by)]
    return document | {"groups": groups} if by else document


def _vitals_document(group: VitalGroup) -> Document:
    return {
        metric: {
            "count": figures.count,
            "p75": figures.p75,
            "unit": figures.vital.unit or None,
            "rating": figures.rating,
            "small_sample": figures.small_sample,
            "counts": figures.counts,
            "shares": {rating: round(share, 6) for rating, share in figures.shares.items()},
            "thresholds": {"good_upto": figures.vital.good_upto, "poor_above": figures.vital.poor_above},
        }
        for metric, figures in group.vitals.items()
    }
