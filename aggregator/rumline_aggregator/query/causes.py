"""The stage or network phase that made one event slow."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from rumline_aggregator.analysis.causes import main_stage
from rumline_aggregator.query.engine import MAX_STAGES
from rumline_aggregator.query.events import StoredEvent
from rumline_aggregator.query.plan import Plan
from rumline_aggregator.query.planner import Planner
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.sql import Bindings
from rumline_core.clock import LATEST_MS, MINUTE_MS
from rumline_core.model.apdex import SMALL_SAMPLE
from rumline_core.model.datasets import TIMINGS
from rumline_core.model.events import REQUEST_STAGE, SERVER_STAGE_PREFIX, UNACCOUNTED, enclosing_stage

_USUAL_KEPT_MS = 5 * MINUTE_MS
# A median needs far fewer rows than a figure that is shown, and the metrics ask for these all day.
_SAMPLE_ABOVE_ROWS = 500_000
_LEAST_SAMPLED_EVENTS = 10  # of a name; with fewer its raw rows are read
# An event that is not slow has a cause only if one stage added this share of its name's usual wait.
_UNUSUAL_SHARE = 0.5
_PHASE_PREFIX = "network "  # for a phase that has the name of one of the event's stages

Key = tuple[str, str]  # kind and name


@dataclass(frozen=True)
class EventCause:
    stage: str
    ms: int
    usual_ms: float | None  # None when only slow or failed events have had this stage
    in_network: bool


def find_cause(event: StoredEvent, usual_ms: Mapping[str, int], slow_ms: int) -> EventCause | None:
    """The part of the whole wait that is furthest over its usual value.

    A slow event in which nothing is unusual gets its longest part, and any other such event gets none.
    """
    stages = {stage: ms for stage, ms in event.stages.items() if not enclosing_stage(stage, event.stages)}
    phases = {_PHASE_PREFIX * (phase in event.stages) + phase: ms for phase, ms in event.network.items()}
    parts = {**stages, UNACCOUNTED: event.total_ms - sum(stages.values()), **phases}
    usual = {stage: ms for stage, ms in usual_ms.items() if not enclosing_stage(stage, usual_ms)}
    stage = main_stage(usual, parts) if usual else None
    if event.whole_wait_ms > slow_ms:
        stage = stage or max(parts, key=parts.__getitem__)
    elif stage and parts[stage] - usual.get(stage, 0) < _UNUSUAL_SHARE * sum(usual.values()):
        stage = None
    if stage is None or (stage == UNACCOUNTED and not stages):
        return None
    return EventCause(stage, parts[stage], usual.get(stage), stage in phases)


class UsualStages:
    """The median of each stage and network phase, among a name's stored ok events that were not slow.

    No range or filter enters, so an event has the same cause wherever it is shown. Values that were costly to
    read, or rest on many events, are kept for a while.
    """

    def __init__(self) -> None:
        self._kept: dict[tuple[str, ...], tuple[int, dict[str, int]]] = {}

    def read(self, planner: Planner, query: Query, wanted: set[Key]) -> dict[Key, dict[str, int]]:
        """`query` gives the app, and its end is taken for the present."""
        apps, now_ms = query.apps or (), query.end_ms
        self._kept = {key: kept for key, kept in self._kept.items() if 0 <= now_ms - kept[0] < _USUAL_KEPT_MS}
        usual = {key: self._kept[*apps, *key][1] for key in wanted if (*apps, *key) in self._kept}
        if missing := wanted - set(usual):
            plan = planner.plan_rows(Query(TIMINGS, apps, 0, LATEST_MS), max_rows=_SAMPLE_ABOVE_ROWS)
            medians_ms, events = _read_medians(planner, plan, missing)
            if plan.sampled and (rare := {key for key in missing if events[key] < _LEAST_SAMPLED_EVENTS}):
                raw = planner.plan_rows(replace(plan.query, exact=True))
                medians_ms |= _read_medians(planner, raw, rare)[0]
            for key in missing:
                usual[key] = medians_ms[key]
                if plan.large or events[key] >= SMALL_SAMPLE:
                    self._kept[*apps, *key] = now_ms, usual[key]
        return usual


def _read_medians(
    planner: Planner, everything: Plan, wanted: set[Key]
) -> tuple[dict[Key, dict[str, int]], dict[Key, int]]:
    """Also how many events of each name were read.

    The names narrow a plan that was made without them, so the size of a sample does not depend on them.
    """
    query = everything.query.where(name=tuple(sorted({name for _, name in wanted})))
    not_slow = f"outcome = 'ok' AND total_ms + arraySum(network_ms) <= {planner.settings.slow_ms:d}"
    plan, bind = replace(everything, query=query, condition=not_slow), Bindings()
    enclosed = f"startsWith(stage, '{SERVER_STAGE_PREFIX}') AND has(stage_names, '{REQUEST_STAGE}')"
    rows = planner.store.query(
        f"""
        SELECT kind, name, part, quantileExactLow(0.5)(part_ms), count() FROM (
            SELECT kind, name, stage_names, stage_ms, network_ms,
                arrayMap(phase -> if(has(stage_names, phase), concat('{_PHASE_PREFIX}', phase), phase),
                    network_names::Array(String)) AS phases,
                total_ms - toInt64(arraySum((stage, ms) -> ms * (NOT ({enclosed})), stage_names, stage_ms))
                    AS rest_ms
            FROM {plan.rows(bind)})
        ARRAY JOIN arrayConcat(stage_names::Array(String), phases, ['{UNACCOUNTED}']) AS part,
            arrayConcat(stage_ms::Array(Int64), network_ms::Array(Int64), [rest_ms]) AS part_ms
        WHERE notEmpty(stage_ms) OR notEmpty(network_ms)
        GROUP BY kind, name, part ORDER BY count() DESC, part LIMIT {MAX_STAGES} BY kind, name
        """,
        bind.values,
    )
    medians_ms: dict[Key, dict[str, int]] = {key: {} for key in wanted}
    events: dict[Key, int] = defaultdict(int)
    for kind, name, part, median_ms, count in rows:
        if (kind, name) in wanted:
            medians_ms[kind, name][part] = median_ms
            events[kind, name] = max(count, events[kind, name])
    return medians_ms, events
