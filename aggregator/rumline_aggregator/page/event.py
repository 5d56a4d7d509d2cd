"""The view of one event."""

from dataclasses import dataclass

from pydantic import Field

from rumline_aggregator.page.address import UnfilteredParameters
from rumline_aggregator.page.slow import SLOW
from rumline_aggregator.page.view import PageRequest, Values, View
from rumline_aggregator.query.slow import ExplainedEvent, find_event
from rumline_core.clock import parse_time_ms
from rumline_core.errors import InputError
from rumline_core.model.events import UNACCOUNTED

_SERVER_STAGE = "server-"  # from Server-Timing


class EventParameters(UnfilteredParameters):
    id: str = Field("", pattern=r"^[0-9a-f]{16}$", description="the 16 hexadecimal digits of an event's id")
    time: str = ""


@dataclass(frozen=True)
class Bar:
    stage: str
    start_ms: int
    ms: int
    usual_ms: int | None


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
        "trace_link": page.context.settings.trace_link(event.trace),
    }


def _bars(event: ExplainedEvent) -> list[Bar]:
    """Only durations are stored, so stages are laid end to end. The server's lie inside the request."""
    own = {stage: ms for stage, ms in event.stages.items() if not _in_request(stage, event)}
    if (rest_ms := event.total_ms - sum(own.values())) > 0 and own:
        own[UNACCOUNTED] = rest_ms
    bars, at_ms = [], 0
    for stage, ms in own.items():
        bars.append(Bar(stage, at_ms, ms, None if stage == UNACCOUNTED else event.usual_ms.get(stage)))
        if stage == "request":
            inner = (name for name in event.stages if _in_request(name, event))
            bars += [Bar(name, at_ms, event.stages[name], event.usual_ms.get(name)) for name in inner]
        at_ms += ms
    return bars


def _in_request(stage: str, event: ExplainedEvent) -> bool:
    return stage.startswith(_SERVER_STAGE) and "request" in event.stages


EVENT = View("event", "Event", "event.html", read_event, EventParameters, default_window=None, parent=SLOW)
