"""/api/summary, /api/series and /api/slow"""

from collections import Counter
from functools import partial

from starlette.routing import Route

from rumline_aggregator.api.documents import Document, group_document, range_document, slow_event_document
from rumline_aggregator.api.parameters import SELECTION, Parameters
from rumline_aggregator.api.queue import QueryQueue
from rumline_aggregator.api.responses import json_route
from rumline_aggregator.context import Context
from rumline_aggregator.figures.selection import COLUMNS
from rumline_aggregator.figures.slow import EXAMINED_EVENTS, latest_slow_events
from rumline_aggregator.figures.summaries import MOST_GROUPS, TIME
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, format_span, format_time
from rumline_core.errors import InputError

MOST_POINTS = 2000
MOST_SERIES = 20
# The longest range for each step. Steps under an hour are kept to ranges that the minute rollups reach.
_STEPS_MS = (
    (2 * HOUR_MS, MINUTE_MS),
    (8 * HOUR_MS, 5 * MINUTE_MS),
    (10 * DAY_MS, HOUR_MS),
    (45 * DAY_MS, 6 * HOUR_MS),
    (MOST_POINTS * DAY_MS, DAY_MS),
)


def timing_routes(context: Context, queue: QueryQueue) -> list[Route]:
    grouping = (*SELECTION, "by", "t", "limit", "exact")
    return [
        json_route("/api/summary", queue, grouping, partial(summary, context)),
        json_route("/api/series", queue, (*grouping, "step"), partial(series, context)),
        json_route("/api/slow", queue, (*SELECTION, "limit"), partial(slow, context)),
    ]


def default_step_ms(span_ms: int) -> int:
    return next((step_ms for longest_ms, step_ms in _STEPS_MS if span_ms <= longest_ms), 28 * DAY_MS)


def summary(context: Context, parameters: Parameters) -> Document:
    found = context.summaries.summarise(
        parameters.selection(context.clock()),
        parameters.choices("by", COLUMNS),
        t_ms=parameters.number("t", 0, DAY_MS),
        most=dict.fromkeys(COLUMNS, parameters.count("limit", MOST_GROUPS, 2 * MOST_GROUPS)),
        exact=parameters.flag("exact"),
    )
    groups = [group_document(group) for group in found.groups]
    return range_document(parameters.required("app"), found) | {"groups": groups}


def series(context: Context, parameters: Parameters) -> Document:
    selection = parameters.selection(context.clock())
    span_ms = selection.end_ms - selection.start_ms
    step_ms = parameters.span_ms("step") or default_step_ms(span_ms)
    if span_ms > MOST_POINTS * step_ms:
        raise InputError(f"a step of {format_span(step_ms)} gives over {MOST_POINTS} points; make it longer")
    found = context.summaries.summarise(
        selection,
        parameters.choices("by", COLUMNS),
        t_ms=parameters.number("t", 0, DAY_MS),
        step_ms=step_ms,
        most=dict.fromkeys(COLUMNS, parameters.count("limit", MOST_SERIES, 5 * MOST_SERIES)),
        exact=parameters.flag("exact"),
    )
    points = [{"time": format_time(group.key[TIME])} | group_document(group) for group in found.groups]
    return range_document(parameters.required("app"), found) | {"step_ms": found.step_ms, "points": points}


def slow(context: Context, parameters: Parameters) -> Document:
    selection = parameters.selection(context.clock())
    limit = parameters.count("limit", 100, EXAMINED_EVENTS)
    events = latest_slow_events(context.store, context.summaries, selection, context.settings.slow_ms)
    # Counted last, so that an event that arrives meanwhile cannot be listed and yet not counted.
    found = context.summaries.summarise(selection, most_stages=0)
    causes = Counter((event.labels["name"], event.cause and event.cause.stage) for event in events)
    unlisted = context.summaries.plan(selection, only_raw=True).notes
    return range_document(parameters.required("app"), found) | {
        "notes": [
            *found.notes,
            *(f"{note} That affects the list and the causes, not the count." for note in unlisted),
        ],
        "slow_ms": context.settings.slow_ms,
        "count": sum(group.slow for group in found.groups),
        "examined": len(events),
        "causes": [{"name": name, "stage": stage, "count": n} for (name, stage), n in causes.most_common()],
        "events": [slow_event_document(event) for event in events[:limit]],
    }
