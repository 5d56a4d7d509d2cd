"""/api/slow and /api/event"""

from dataclasses import replace
from typing import Annotated

from pydantic import BeforeValidator, Field
from starlette.exceptions import HTTPException

from rumline_aggregator.api.answers.events import CauseAnswer, EventAnswer, SlowAnswer, SlowGroupAnswer
from rumline_aggregator.context import Context
from rumline_aggregator.query.intervals import count_interval
from rumline_aggregator.query.results import Group
from rumline_aggregator.query.slow import (
    EXAMINED_EVENTS,
    ExplainedEvent,
    Show,
    count_in,
    find_event,
    read_event_list,
)
from rumline_aggregator.web.event_parameters import EventListParameters
from rumline_aggregator.web.parameters import Parameters, QueryParameters, Whole, count_field, parse_grouping
from rumline_core.clock import parse_time_ms

_MAX_OFFSET = 100_000


class SlowParameters(EventListParameters, QueryParameters):
    by: str = ""
    limit: Whole = count_field(100, EXAMINED_EVENTS)
    offset: Whole = Field(0, ge=0, le=_MAX_OFFSET, description=f"a whole number from 0 to {_MAX_OFFSET}")


class EventParameters(Parameters):
    app: str
    id: str = Field(pattern="^[0-9a-fA-F]{16}$", description="the 16 hex digits that /api/slow gives")
    time: Annotated[int, BeforeValidator(lambda text: parse_time_ms(text, "time"))]


def slow(context: Context, given: SlowParameters) -> SlowAnswer:
    engine = context.engine()
    query = replace(given.query(context.clock()), whole_wait=given.network == "include")
    by = parse_grouping(given.by, query.dataset)
    found = read_event_list(engine, query, given.show, given.order, given.limit, given.offset)
    summary, groups = found.summary, None
    if by:
        split = engine.timings(query.by(*by), max_stages=0)
        groups = sorted((_group(group, given.show) for group in split.groups), key=lambda group: -group.count)
        summary = replace(
            summary,
            approximate=summary.approximate or split.approximate,
            sampled=summary.sampled or split.sampled,
            notes=tuple(dict.fromkeys(summary.notes + split.notes)),
        )
    return SlowAnswer.of(
        summary,
        groups=groups,
        slow_ms=context.settings.slow_ms,
        count=found.count.events,
        count_interval=found.count.interval,
        examined=len(found.examined),
        causes=[
            CauseAnswer(name=cause.name, stage=cause.stage, count=cause.events) for cause in found.causes
        ],
        events=[_event_answer(context, one) for one in found.events],
    )


def event(context: Context, given: EventParameters) -> EventAnswer:
    found = find_event(context.engine(), given.app, given.time, int(given.id, 16))
    if found is None:
        raise HTTPException(404, "no event has this id and time; its raw row may have expired")
    return _event_answer(context, found)


def _group(group: Group, show: Show) -> SlowGroupAnswer:
    count, weight = count_in(group, show), group.apdex.weight
    interval = count_interval(count // weight, weight) if group.intervals else None
    return SlowGroupAnswer(key=group.key, count=count, count_interval=interval)


def _event_answer(context: Context, event: ExplainedEvent) -> EventAnswer:
    cause = event.cause
    return EventAnswer.model_validate(
        {
            **event.labels,
            "id": event.id,
            "time": event.time_ms,
            "total_ms": event.total_ms,
            "stages": event.stages,
            "network": event.network,
            "tags": event.tags,
            "trace": event.trace,
            "trace_url": context.settings.trace_link(event.trace),
            "attribution": event.targets,
            "document": event.document,
            "usual_stages": event.usual_ms,
            "cause": cause and cause.stage,
            "cause_ms": cause and cause.ms,
            "usual_ms": cause and cause.usual_ms,
        }
    )
