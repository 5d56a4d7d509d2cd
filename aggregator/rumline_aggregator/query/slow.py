"""Lists of slow, failed or long events, each with its cause."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from rumline_aggregator.query.causes import EventCause, UsualStages, find_cause
from rumline_aggregator.query.coverage import Coverage
from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.events import StoredEvent, read_events
from rumline_aggregator.query.intervals import count_interval
from rumline_aggregator.query.plan import Plan
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.results import Group, Summary
from rumline_aggregator.query.sql import Bindings
from rumline_core.clock import MINUTE_MS
from rumline_core.model.datasets import TIMINGS

EXAMINED_EVENTS = 2000
_COUNTED_EXACTLY = 5 * EXAMINED_EVENTS  # a sample's estimate below this is replaced by a count

Show = Literal["slow", "failed", "longest"]  # the last is every event
Sort = Literal["newest", "oldest", "slowest"]


@dataclass(frozen=True)
class ExplainedEvent(StoredEvent):
    usual_ms: Mapping[str, int]  # by stage and network phase; empty if all events of its name are slow
    cause: EventCause | None


class EventCount(NamedTuple):
    events: int
    interval: tuple[int, int] | None = None  # only from a sample


class CauseCount(NamedTuple):
    name: str
    stage: str | None
    in_network: bool
    events: int


@dataclass(frozen=True)
class EventList:
    summary: Summary[Group]  # of all the query's events
    count: EventCount
    examined: list[ExplainedEvent]  # the latest; none when every event is listed
    events: list[ExplainedEvent]  # the page that was asked for

    @property
    def causes(self) -> list[CauseCount]:
        """Of the examined events, the most first."""
        causes = Counter(
            (
                event.labels["name"],
                event.cause.stage if event.cause else None,
                bool(event.cause and event.cause.in_network),
            )
            for event in self.examined
        )
        return [CauseCount(*cause, count) for cause, count in causes.most_common()]


def read_event_list(
    engine: Engine,
    query: Query,
    show: Show = "slow",
    sort: Sort = "newest",
    limit: int = 100,
    offset: int = 0,
) -> EventList:
    usual, plan = UsualStages(), _plan(engine, query, show)
    examined = [] if show == "longest" else _explained(engine, query, _latest(engine, plan), usual)
    # The longest waits are there to find what the totals hide, so they always count the network.
    order = _order(replace(query, whole_wait=True) if show == "longest" else query, sort)
    if (
        show != "longest"
        and sort == "newest"
        and (offset + limit <= len(examined) or len(examined) < EXAMINED_EVENTS)
    ):
        page = examined[offset : offset + limit]
    else:
        page = _explained(engine, query, read_events(engine.store, plan, order, limit, offset), usual)
    # Counted last, so that an event that arrives meanwhile cannot be listed and yet not counted.
    summary = engine.timings(query, max_stages=0)
    count = count_events(engine, summary, show)
    if summary.sampled and not count.interval:
        summary = Summary(query, [], notes=plan.notes)
    unlisted = [note for note in plan.notes if note not in summary.notes]
    notes = (f"{note} That affects the list and the causes, not the count." for note in unlisted)
    return EventList(replace(summary, notes=(*summary.notes, *notes)), count, examined, page)


def count_events(engine: Engine, overall: Summary[Group], show: Show) -> EventCount:
    """`overall` is a summary with no grouping. Events that are too rare for its sample are counted raw."""
    count = sum(count_in(group, show) for group in overall.groups)
    if not overall.sampled:
        return EventCount(count)
    if count >= _COUNTED_EXACTLY:
        weight = overall.groups[0].apdex.weight
        return EventCount(count, count_interval(count // weight, weight))
    bind = Bindings()
    rows = _plan(engine, overall.query, show).rows(bind)
    return EventCount(engine.store.query(f"SELECT count() FROM {rows}", bind.values)[0][0])


def count_in(group: Group, show: Show) -> int:
    return {"slow": group.slow, "failed": group.failed, "longest": group.events}[show]


def latest_slow_events(
    engine: Engine, query: Query, usual: UsualStages | None = None
) -> list[ExplainedEvent]:
    """Up to EXAMINED_EVENTS of one app, newest first."""
    return _explained(engine, query, _latest(engine, _plan(engine, query, "slow")), usual or UsualStages())


def latest_events(engine: Engine, query: Query, condition: str, limit: int) -> list[ExplainedEvent]:
    """Those that meet a condition on raw rows, newest first."""
    plan = engine.plan_rows(replace(query, exact=True), condition)
    return _explained(engine, query, _latest(engine, plan, limit), UsualStages())


def find_event(engine: Engine, app: str, time_ms: int, event_id: int) -> ExplainedEvent | None:
    """Slow or not. Events are stored by time, so the id alone would take a scan."""
    query = Query(TIMINGS, (app,), time_ms, time_ms + 1, exact=True)
    found = read_events(engine.store, engine.plan_rows(query, f"id = {event_id:d}"), "time", 1)
    return next(iter(_explained(engine, query, found, UsualStages())), None)


def _latest(engine: Engine, plan: Plan, limit: int = EXAMINED_EVENTS) -> list[StoredEvent]:
    """It goes back in growing steps, so that a busy app's whole range is not read for its last few."""
    events: list[StoredEvent] = []
    end_ms, span_ms = plan.query.end_ms, 5 * MINUTE_MS
    while end_ms > plan.query.start_ms and len(events) < limit:
        start_ms = max(plan.query.start_ms, end_ms - span_ms)
        stretch = replace(plan, coverage=Coverage(raw=[(start_ms, end_ms)]))
        events += read_events(engine.store, stretch, "time DESC", limit - len(events))
        end_ms, span_ms = start_ms, span_ms * 12
    return events


def _order(query: Query, sort: Sort) -> str:
    return {"newest": "time DESC", "oldest": "time", "slowest": f"{query.measured_sql} DESC, time DESC"}[sort]


def _plan(engine: Engine, query: Query, show: Show) -> Plan:
    conditions = {
        "slow": f"{query.measured_sql} > {engine.settings.slow_ms:d}",
        "failed": "outcome IN ('error', 'timeout')",
        "longest": "1",
    }
    return engine.plan_rows(replace(query, exact=True), conditions[show])


def _explained(
    engine: Engine, query: Query, events: Sequence[StoredEvent], usual: UsualStages
) -> list[ExplainedEvent]:
    usual_ms = usual.read(engine, query, {event.key for event in events if event.stages or event.network})
    return [
        ExplainedEvent(
            **vars(event), usual_ms=medians, cause=find_cause(event, medians, engine.settings.slow_ms)
        )
        for event in events
        for medians in [usual_ms.get(event.key, {})]
    ]
