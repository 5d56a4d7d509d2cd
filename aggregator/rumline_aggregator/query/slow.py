"""Slow events, and the stage that made each one slow."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from rumline_aggregator.query.engine import Engine
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.results import Group, StageFigures, Summary
from rumline_aggregator.query.sql import Bindings
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from rumline_core.model.apdex import SMALL_SAMPLE
from rumline_core.model.dimensions import DIMENSIONS, OTHER
from rumline_core.model.events import UNACCOUNTED
from rumline_core.store import Store

EXAMINED_EVENTS = 2000
# Long enough that an incident does not become its own usual value within the hour.
USUAL_SPAN_MS = DAY_MS

_USUAL_KEPT_MS = 5 * MINUTE_MS
_LABELS = (*DIMENSIONS, "outcome")

Key = tuple[str, str]  # kind and name


@dataclass(frozen=True)
class Cause:
    stage: str
    ms: int
    usual_ms: float | None  # None when no ok event has had this stage


@dataclass(frozen=True)
class SlowEvent:
    time_ms: int
    labels: Mapping[str, str]
    total_ms: int
    stages: Mapping[str, int]
    cause: Cause | None  # None for an event with no stages

    @property
    def key(self) -> Key:
        return self.labels["kind"], self.labels["name"]


@dataclass(frozen=True)
class SlowEvents:
    summary: Summary[Group]  # of all the selected events
    examined: list[SlowEvent]

    @property
    def count(self) -> int:
        return sum(group.slow for group in self.summary.groups)

    @property
    def causes(self) -> list[tuple[str, str | None, int]]:
        """A name, a stage and how many of the examined events it made slow, the most first."""
        causes = Counter((e.labels["name"], e.cause.stage if e.cause else None) for e in self.examined)
        return [(name, stage, count) for (name, stage), count in causes.most_common()]


class UsualStages:
    """Each stage's median over the last day or more. One that rests on many events is kept for a while."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, ...], tuple[int, dict[str, float]]] = {}

    def read(self, engine: Engine, query: Query, wanted: set[Key]) -> dict[Key, dict[str, float]]:
        apps, end_ms = query.apps or (), query.end_ms
        self._kept = {key: kept for key, kept in self._kept.items() if 0 <= end_ms - kept[0] < _USUAL_KEPT_MS}
        usual = {key: self._kept[*apps, *key][1] for key in wanted if (*apps, *key) in self._kept}
        if names := tuple({name for _, name in wanted - set(usual)}):
            start_ms = max(0, min(query.start_ms, end_ms - USUAL_SPAN_MS))
            wider = replace(
                query,
                start_ms=start_ms - start_ms % HOUR_MS,
                filters={"name": names},
                limits={"name": len(names)},
            )
            for group in engine.timings(wider.by("kind", "name")).groups:
                key = group.key["kind"], group.key["name"]
                usual[key] = {stage: _usual(share) for stage, share in group.stages.items() if stage != OTHER}
                if group.outcomes["ok"] >= SMALL_SAMPLE:
                    self._kept[*apps, *key] = end_ms, usual[key]
        return usual


def read_slow_events(engine: Engine, query: Query) -> SlowEvents:
    events = latest_slow_events(engine, query)
    # Counted last, so that an event that arrives meanwhile cannot be listed and yet not counted.
    summary = engine.timings(query, max_stages=0)
    unlisted = engine.plan_rows(replace(query, exact=True)).notes
    notes = (f"{note} That affects the list and the causes, not the count." for note in unlisted)
    return SlowEvents(replace(summary, notes=(*summary.notes, *notes)), events)


def latest_slow_events(engine: Engine, query: Query, usual: UsualStages | None = None) -> list[SlowEvent]:
    """Up to EXAMINED_EVENTS of one app, newest first."""
    found = [
        SlowEvent(time_ms, dict(zip(_LABELS, labels, strict=True)), total_ms, dict(stages), None)
        for time_ms, total_ms, stages, *labels in _latest_rows(engine.store, query, engine.settings.slow_ms)
    ]
    usual_ms = (usual or UsualStages()).read(engine, query, {event.key for event in found if event.stages})
    return [
        replace(event, cause=find_cause(event.total_ms, event.stages, usual_ms.get(event.key, {})))
        for event in found
    ]


def find_cause(total_ms: int, stages: Mapping[str, int], usual_ms: Mapping[str, float]) -> Cause | None:
    """The stage that exceeds its usual value by the most; where none exceeds it, the longest."""
    if not stages:
        return None
    parts = {**stages, UNACCOUNTED: total_ms - sum(stages.values())}
    stage = max(parts, key=lambda stage: (max(0, parts[stage] - usual_ms.get(stage, 0)), parts[stage]))
    return Cause(stage, parts[stage], usual_ms.get(stage))


def _latest_rows(store: Store, query: Query, slow_ms: int) -> list[Any]:
    """Looks back in growing steps, so that a busy app's whole range is not read for its last few."""
    rows: list[Any] = []
    end_ms, span_ms = query.end_ms, 5 * MINUTE_MS
    while end_ms > query.start_ms and len(rows) < EXAMINED_EVENTS:
        part = replace(query, start_ms=max(query.start_ms, end_ms - span_ms), end_ms=end_ms)
        bind = Bindings()
        rows += store.query(
            f"""
            SELECT toUnixTimestamp64Milli(time), total_ms, arrayZip(stage_names, stage_ms),
                {", ".join(_LABELS)}
            FROM {part.raw_rows(bind)} AND total_ms > {slow_ms:d}
            ORDER BY time DESC, id LIMIT {EXAMINED_EVENTS - len(rows)}
            """,
            bind.values,
        )
        end_ms, span_ms = part.start_ms, span_ms * 12
    return rows


def _usual(stage: StageFigures) -> float:
    """The median; unaccounted time has only a mean."""
    return stage.percentiles_ms[50] if stage.percentiles_ms else stage.mean_ms
