"""The view of one event."""

from dataclasses import dataclass

from pydantic import Field

from rumline_aggregator.page.address import UnfilteredParameters
from rumline_aggregator.page.slow import SLOW
from rumline_aggregator.page.view import PageRequest, Values, View
from rumline_aggregator.query.slow import ExplainedEvent, find_event
from rumline_core.clock import parse_time_ms
from rumline_core.errors import InputError
from rumline_core.model.events import UNACCOUNTED, enclosing_stage


class EventParameters(UnfilteredParameters):
    id: str = Field("", pattern=r"^[0-9a-f]{16}$", description="the 16 hexadecimal digits of an event's id")
    time: str = ""


@dataclass(frozen=True)
class Bar:
    stage: str
    start_ms: int
    ms: int
    usual_ms: int | None
    within: str | None = None


def read_event(page: PageRequest) -> Values:
    given = EventParameters.of(page.given)
    if not (given.id and given.time):
        raise InputError("an event is found by its id and its time")
    event = find_event(page.engine, page.app, parse_time_ms(given.time, "time"), int(given.id, 16))
    if event is None:
        return {"event": None}
    bars = _bars(event)
    return {
        "event": event,
        "bars": bars,
        "axis_ms": max([1, event.total_ms, *(bar.start_ms + max(bar.ms, bar.usual_ms or 0) for bar in bars)]),
    }


def _bars(event: ExplainedEvent) -> list[Bar]:
    """Only durations are stored, so stages are laid end to end. The server's lie inside the request."""
    within = {stage: enclosing_stage(stage, event.stages) for stage in event.stages}
    outermost = {stage: ms for stage, ms in event.stages.items() if not within[stage]}
    if (rest_ms := event.total_ms - sum(outermost.values())) > 0 and outermost:
        outermost[UNACCOUNTED] = rest_ms
    bars, at_ms = [], 0
    for stage, ms in outermost.items():
        bars.append(Bar(stage, at_ms, ms, None if stage == UNACCOUNTED else event.usual_ms.get(stage)))
        inner = (name for name in event.stages if within[name] == stage)
        bars += [Bar(name, at_ms, event.stages[name], event.usual_ms.get(name), stage) for name in inner]
        at_ms += ms
    return bars


EVENT = View("event", "Event", "event.html", read_event, EventParameters, default_window=None, parent=SLOW)
