"""Slow events, and the stage that made each one slow."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from rumline_aggregator.figures.groups import Share
from rumline_aggregator.figures.selection import Bindings, Selection
from rumline_aggregator.figures.summaries import Summaries
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from rumline_core.model.apdex import SMALL_SAMPLE
from rumline_core.model.dimensions import OTHER
from rumline_core.model.events import UNACCOUNTED
from rumline_core.store import Store

EXAMINED_EVENTS = 2000
# Long enough that an incident does not become its own usual value within the hour.
USUAL_SPAN_MS = DAY_MS

_USUAL_KEPT_MS = 5 * MINUTE_MS
_LABELS = ("app", "kind", "name", "release", "browser", "device", "country", "outcome")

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


class UsualStages:
    """Each stage's median over the last day or more. One that rests on many events is kept for a while."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, ...], tuple[int, dict[str, float]]] = {}

    def read(
        self, summaries: Summaries, selection: Selection, wanted: set[Key]
    ) -> dict[Key, dict[str, float]]:
        apps, end_ms = selection.apps or (), selection.end_ms
        self._kept = {key: kept for key, kept in self._kept.items() if 0 <= end_ms - kept[0] < _USUAL_KEPT_MS}
        usual = {key: self._kept[*apps, *key][1] for key in wanted if (*apps, *key) in self._kept}
        if names := tuple({name for _, name in wanted - set(usual)}):
            start_ms = max(0, min(selection.start_ms, end_ms - USUAL_SPAN_MS))
            wider = Selection(apps, start_ms - start_ms % HOUR_MS, end_ms, {"name": names})
            for group in summaries.summarise(wider, ("kind", "name"), most={"name": len(names)}).groups:
                key = group.key["kind"], group.key["name"]
                usual[key] = {stage: _usual(share) for stage, share in group.stages.items() if stage != OTHER}
                if group.outcomes["ok"] >= SMALL_SAMPLE:
                    self._kept[*apps, *key] = end_ms, usual[key]
        return usual


def latest_slow_events(
    store: Store, summaries: Summaries, selection: Selection, slow_ms: int, usual: UsualStages | None = None
) -> list[SlowEvent]:
    """Up to EXAMINED_EVENTS of one app, newest first."""
    found = [
        SlowEvent(time_ms, dict(zip(_LABELS, labels, strict=True)), total_ms, dict(stages), None)
        for time_ms, total_ms, stages, *labels in _latest_rows(store, selection, slow_ms)
    ]
    usual_ms = (usual or UsualStages()).read(
        summaries, selection, {event.key for event in found if event.stages}
    )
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


def _usual(share: Share) -> float:
    """The median; unaccounted time has only a mean."""
    return share.percentiles_ms[50] if share.percentiles_ms else share.mean_ms
