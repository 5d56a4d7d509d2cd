"""/api/slow and /api/event"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field
from starlette.exceptions import HTTPException

from rumline_aggregator.api.answers import Answer, Milliseconds, RangeAnswer, Time
from rumline_aggregator.context import Context
from rumline_aggregator.query.results import Group
from rumline_aggregator.query.slow import EXAMINED_EVENTS, ExplainedEvent, Sort, find_event, read_slow_events
from rumline_aggregator.web.parameters import Parameters, QueryParameters, Whole, count_field, parse_grouping
from rumline_core.clock import parse_time_ms

_MAX_OFFSET = 100_000


class SlowParameters(QueryParameters):
    by: str = ""
    sort: Sort = Field("newest", description="newest, oldest or slowest")
    limit: Whole = count_field(100, EXAMINED_EVENTS)
    offset: Whole = Field(0, ge=0, le=_MAX_OFFSET, description=f"a whole number from 0 to {_MAX_OFFSET}")


class EventParameters(Parameters):
    app: str
    id: str = Field(pattern="^[0-9a-fA-F]{16}$", description="the 16 hex digits that /api/slow gives")
    time: Annotated[int, BeforeValidator(lambda text: parse_time_ms(text, "time"))]


class TargetAnswer(Answer):
    type: str
    target: str
    ms: int
    stage: Annotated[str | None, AfterValidator(lambda stage: stage or None)]
    third_party: bool


class CauseAnswer(Answer):
    name: str
    stage: str | None
    count: int


class EventAnswer(Answer):
    model_config = ConfigDict(extra="allow")  # for the event's dimensions and outcome

    id: str
    time: Time
    total_ms: int
    stages: Mapping[str, int]
    network: Mapping[str, int]
    tags: Mapping[str, str]
    trace: str | None
    trace_url: str | None
    attribution: Sequence[TargetAnswer]
    usual_stages: Mapping[str, int]
    cause: str | None
    cause_ms: int | None
    usual_ms: Milliseconds | None


class SlowGroupAnswer(Answer):
    key: Mapping[str, str]
    count: int
    count_interval: tuple[int, int] | None = None

    @classmethod
    def of(cls, group: Group) -> Self:
        interval = group.intervals.slow if group.intervals else None
        return cls(key=group.key, count=group.slow, count_interval=interval)


class SlowAnswer(RangeAnswer):
    slow_ms: int
    count: int
    count_interval: tuple[int, int] | None = None
    examined: int
    causes: Sequence[CauseAnswer]
    events: Sequence[EventAnswer]
    groups: Sequence[SlowGroupAnswer] | None = None


def slow(context: Context, given: SlowParameters) -> SlowAnswer:
    engine, query = context.engine(), given.query(context.clock())
    by = parse_grouping(given.by, query.dataset)
    found = read_slow_events(engine, query, given.sort, given.limit, given.offset)
    summary, groups = found.summary, None
    intervals = next((group.intervals for group in summary.groups), None)
    if by:
        split = engine.timings(query.by(*by), max_stages=0)
        groups = [SlowGroupAnswer.of(group) for group in sorted(split.groups, key=lambda group: -group.slow)]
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
        count=found.count,
        count_interval=intervals and intervals.slow,
        examined=len(found.examined),
        causes=[CauseAnswer(name=name, stage=stage, count=count) for name, stage, count in found.causes],
        events=[_event_answer(context, one) for one in found.events],
    )


def event(context: Context, given: EventParameters) -> EventAnswer:
    found = find_event(context.engine(), given.app, given.time, int(given.id, 16))
    if found is None:
        raise HTTPException(404, "no event has this id and time; its raw row may have expired")
    return _event_answer(context, found)


def _event_answer(context: Context, event: ExplainedEvent) -> EventAnswer:
    cause = event.cause
    return EventAnswer(
        **event.labels,
        id=event.id,
        time=event.time_ms,
        total_ms=event.total_ms,
        stages=event.stages,
        network=event.network,
        tags=event.tags,
        trace=event.trace,
        trace_url=context.settings.trace_link(event.trace),
        attribution=[TargetAnswer.model_validate(target) for target in event.targets],
        usual_stages=event.usual_ms,
        cause=cause.stage if cause else None,
        cause_ms=cause.ms if cause else None,
        usual_ms=cause.usual_ms if cause else None,
    )
