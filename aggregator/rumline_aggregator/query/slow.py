"""Slow events, each with its cause."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rumline_aggregator.query.causes import USUAL_SPAN_MS, Cause, UsualStages, find_cause
from rumline_aggregator.query.coverage import Coverage
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.events import StoredEvent, read_events
from rumline_aggregator.query.plan import Plan
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.results import Group, Summary
from rumline_core.clock import DAY_MS, MINUTE_MS
from rumline_core.model.datasets import TIMINGS

EXAMINED_EVENTS = 2000

Sort = Literal["newest", "oldest", "slowest"]
_ORDERS: Mapping[Sort, str] = {"newest": "time DESC", "oldest": "time", "slowest": "total_ms DESC, time DESC"}


@dataclass(frozen=True)
class ExplainedEvent(StoredEvent):
    usual_ms: Mapping[str, int]  # by stage; empty if all events of its name are slow
    cause: Cause | None  # None for an event with no stages


@dataclass(frozen=True)
class SlowEvents:
    summary: Summary[Group]  # of all the selected events
    count: int
    examined: list[ExplainedEvent]  # the latest
    events: list[ExplainedEvent]  # the page that was asked for

    @property
    def causes(self) -> list[tuple[str, str | None, int]]:
        """A name, a stage and how many of the examined events it made slow, the most first."""
        causes = Counter((e.labels["name"], e.cause.stage if e.cause else None) for e in self.examined)
        return [(name, stage, count) for (name, stage), count in causes.most_common()]


def read_slow_events(
    engine: Engine, query: Query, sort: Sort = "newest", limit: int = 100, offset: int = 0
) -> SlowEvents:
    usual, everything = UsualStages(), _plan(engine, query)
    examined = latest_slow_events(engine, query, usual)
    if sort == "newest" and (offset + limit <= len(examined) or len(examined) < EXAMINED_EVENTS):
        page = examined[offset : offset + limit]
    else:
        page = _explained(
            engine, query, read_events(engine.store, everything, _ORDERS[sort], limit, offset), usual
        )
    # Counted last, so that an event that arrives meanwhile cannot be listed and yet not counted.
    summary = engine.timings(query, max_stages=0)
    count = max(len(examined), sum(group.slow for group in summary.groups))
    if summary.sampled and len(examined) < EXAMINED_EVENTS:  # all were found, so nothing is estimated
        summary, count = Summary(query, [], notes=everything.notes), len(examined)
    unlisted = [note for note in everything.notes if note not in summary.notes]
    notes = (f"{note} That affects the list and the causes, not the count." for note in unlisted)
    return SlowEvents(replace(summary, notes=(*summary.notes, *notes)), count, examined, page)


def latest_slow_events(
    engine: Engine, query: Query, usual: UsualStages | None = None
) -> list[ExplainedEvent]:
    """Up to EXAMINED_EVENTS of one app, newest first.

    It looks back in growing steps, so that a busy app's whole range is not read for its last few.
    """
    events: list[StoredEvent] = []
    everything, end_ms, span_ms = _plan(engine, query), query.end_ms, 5 * MINUTE_MS
    while end_ms > query.start_ms and len(events) < EXAMINED_EVENTS:
        start_ms = max(query.start_ms, end_ms - span_ms)
        part = replace(everything, coverage=Coverage(raw=[(start_ms, end_ms)]))
        events += read_events(engine.store, part, _ORDERS["newest"], EXAMINED_EVENTS - len(events))
        end_ms, span_ms = start_ms, span_ms * 12
    return _explained(engine, query, events, usual or UsualStages())


def longest_waits(engine: Engine, query: Query, limit: int, *, failed: bool = False) -> list[ExplainedEvent]:
    """Slow or not, and with the network counted. Of the range's last day, since sorting reads all."""
    day = replace(query, start_ms=max(query.start_ms, query.end_ms - DAY_MS), exact=True)
    plan = engine.plan_rows(day, "outcome IN ('error', 'timeout')" if failed else "1")
    events = read_events(engine.store, plan, "total_ms + arraySum(network_ms) DESC", limit)
    return _explained(engine, day, events, UsualStages())


def find_event(engine: Engine, app: str, time_ms: int, event_id: int) -> ExplainedEvent | None:
    """Slow or not. Events are stored by time, so the id alone would take a scan."""
    query = Query(TIMINGS, (app,), time_ms, time_ms + 1, exact=True)
    found = read_events(engine.store, engine.plan_rows(query, f"id = {event_id:d}"), "time", 1)
    # An event at the start of a site's history has its usual values after it.
    around = replace(query, end_ms=time_ms + USUAL_SPAN_MS // 2)
    return next(iter(_explained(engine, around, found, UsualStages())), None)


def _plan(engine: Engine, query: Query) -> Plan:
    return engine.plan_rows(replace(query, exact=True), f"total_ms > {engine.settings.slow_ms:d}")


def _explained(
    engine: Engine, query: Query, events: Sequence[StoredEvent], usual: UsualStages
) -> list[ExplainedEvent]:
    usual_ms = usual.read(engine, query, {event.key for event in events if event.stages})
    return [
        ExplainedEvent(**vars(event), usual_ms=own, cause=find_cause(event.total_ms, event.stages, own))
        for event in events
        for own in [usual_ms.get(event.key, {})]
    ]
