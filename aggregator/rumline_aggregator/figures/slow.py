"""Slow events, and the stage that made each one slow."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from rumline_aggregator.figures.groups import Share
from rumline_aggregator.figures.selection import Bindings, Selection
from rumline_aggregator.figures.summaries import Summaries
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from rumline_core.events import OTHER, UNACCOUNTED
from rumline_core.store import Store

EXAMINED_EVENTS = 2000
# Long enough that an incident does not become its own usual value within the hour.
USUAL_SPAN_MS = DAY_MS

_LABELS = ("app", "kind", "name", "release", "browser", "device", "country", "outcome")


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


def latest_slow_events(
    store: Store, summaries: Summaries, selection: Selection, slow_ms: int
) -> list[SlowEvent]:
    """Up to EXAMINED_EVENTS of one app, newest first."""
    rows = _latest_rows(store, selection, slow_ms)
    names = tuple({row[3 + _LABELS.index("name")] for row in rows if row[2]})
    usual = _usual_ms(summaries, selection, names) if names else {}
    events = []
    for time_ms, total_ms, pairs, *values in rows:
        labels, stages = dict(zip(_LABELS, values, strict=True)), dict(pairs)
        cause = find_cause(total_ms, stages, usual.get((labels["kind"], labels["name"]), {}))
        events.append(SlowEvent(time_ms, labels, total_ms, stages, cause))
    return events


def find_cause(total_ms: int, stages: Mapping[str, int], usual_ms: Mapping[str, float]) -> Cause | None:
    """The stage that exceeds its usual value by the most; where none exceeds it, the longest."""
    if not stages:
        return None
    parts = {**stages, UNACCOUNTED: total_ms - sum(stages.values())}
    stage = max(parts, key=lambda stage: (max(0, parts[stage] - usual_ms.get(stage, 0)), parts[stage]))
    return Cause(stage, parts[stage], usual_ms.get(stage))


def _latest_rows(store: Store, selection: Selection, slow_ms: int) -> list[Any]:
    """Looks back in growing steps, so that a busy app's whole range is not read for its last few."""
    rows: list[Any] = []
    end_ms, span_ms = selection.end_ms, 5 * MINUTE_MS
    while end_ms > selection.start_ms and len(rows) < EXAMINED_EVENTS:
        part = replace(selection, start_ms=max(selection.start_ms, end_ms - span_ms), end_ms=end_ms)
        bind = Bindings()
        rows += store.query(
            f"""
            SELECT toUnixTimestamp64Milli(time), total_ms, arrayZip(stage_names, stage_ms),
                {", ".join(_LABELS)}
            FROM {part.raw_events(bind)} AND total_ms > {slow_ms:d}
            ORDER BY time DESC, id LIMIT {EXAMINED_EVENTS - len(rows)}
            """,
            bind.values,
        )
        end_ms, span_ms = part.start_ms, span_ms * 12
    return rows


def _usual_ms(
    summaries: Summaries, selection: Selection, names: tuple[str, ...]
) -> dict[tuple[str, str], dict[str, float]]:
    start_ms = max(0, min(selection.start_ms, selection.end_ms - USUAL_SPAN_MS))
    wider = Selection(selection.apps, start_ms - start_ms % HOUR_MS, selection.end_ms, {"name": names})
    groups = summaries.summarise(wider, ("kind", "name"), most={"name": EXAMINED_EVENTS}).groups
    return {
        (group.key["kind"], group.key["name"]): {
            stage: _usual(share) for stage, share in group.stages.items() if stage != OTHER
        }
        for group in groups
    }


def _usual(share: Share) -> float:
    """The median; unaccounted time has only a mean."""
    return share.percentiles_ms[50] if share.percentiles_ms else share.mean_ms
