"""/api/slow"""

from collections.abc import Mapping, Sequence

from pydantic import ConfigDict

from rumline_aggregator.api.answers import Answer, Milliseconds, RangeAnswer, Time
from rumline_aggregator.context import Context
from rumline_aggregator.query.slow import EXAMINED_EVENTS, SlowEvent, read_slow_events
from rumline_aggregator.web.parameters import QueryParameters, Whole, count_field


class SlowParameters(QueryParameters):
    limit: Whole = count_field(100, EXAMINED_EVENTS)


class CauseAnswer(Answer):
    name: str
    stage: str | None
    count: int


class EventAnswer(Answer):
    model_config = ConfigDict(extra="allow")  # for the event's dimensions and outcome

    time: Time
    total_ms: int
    stages: Mapping[str, int]
    cause: str | None
    cause_ms: int | None
    usual_ms: Milliseconds | None


class SlowAnswer(RangeAnswer):
    slow_ms: int
    count: int
    examined: int
    causes: Sequence[CauseAnswer]
    events: Sequence[EventAnswer]


def slow(context: Context, given: SlowParameters) -> SlowAnswer:
    found = read_slow_events(context.engine(), given.query(context.clock()))
    return SlowAnswer.of(
        found.summary,
        slow_ms=context.settings.slow_ms,
        count=found.count,
        examined=len(found.examined),
        causes=[CauseAnswer(name=name, stage=stage, count=count) for name, stage, count in found.causes],
        events=[_event(event) for event in found.examined[: given.limit]],
    )


def _event(event: SlowEvent) -> EventAnswer:
    cause = event.cause
    why = {
        "cause": cause and cause.stage,
        "cause_ms": cause and cause.ms,
        "usual_ms": cause and cause.usual_ms,
    }
    figures = {"time": event.time_ms, "total_ms": event.total_ms, "stages": event.stages}
    return EventAnswer.model_validate({**figures, **event.labels, **why})
