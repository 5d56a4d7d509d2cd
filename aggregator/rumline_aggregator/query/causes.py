"""The stage that made an event slow."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from rumline_aggregator.query.engine import MAX_STAGES
from rumline_aggregator.query.plan import Plan
from rumline_aggregator.query.planner import Planner
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.sampling import plan_rare_groups
from rumline_aggregator.query.sql import Bindings
from rumline_core.clock import DAY_MS, MINUTE_MS
from rumline_core.model.apdex import SMALL_SAMPLE
from rumline_core.model.events import UNACCOUNTED

USUAL_SPAN_MS = DAY_MS
_USUAL_KEPT_MS = 5 * MINUTE_MS
# A median needs far fewer rows than a figure that is shown, and the metrics ask for these all day.
_SAMPLE_ABOVE_ROWS = 500_000

Key = tuple[str, str]  # kind and name


@dataclass(frozen=True)
class Cause:
    stage: str
    ms: int
    usual_ms: float | None  # None when only slow or failed events have had this stage


def find_cause(total_ms: int, stages: Mapping[str, int], usual_ms: Mapping[str, int]) -> Cause | None:
    """The stage that exceeds its usual value by the most. With no usual values, that is the longest."""
    if not stages:
        return None
    parts = {**stages, UNACCOUNTED: total_ms - sum(stages.values())}
    stage = max(parts, key=lambda stage: (parts[stage] - usual_ms.get(stage, 0), parts[stage]))
    return Cause(stage, parts[stage], usual_ms.get(stage))


class UsualStages:
    """Each stage's median among a name's ok events that were not slow, in the day up to a moment.

    Values that were costly to read, or rest on many events, are kept for a while.
    """

    def __init__(self) -> None:
        self._kept: dict[tuple[str, ...], tuple[int, dict[str, int]]] = {}

    def read(self, planner: Planner, query: Query, wanted: set[Key]) -> dict[Key, dict[str, int]]:
        """The day is lengthened to the query's range. Its filters do not count."""
        apps, end_ms = query.apps or (), query.end_ms
        self._kept = {key: kept for key, kept in self._kept.items() if 0 <= end_ms - kept[0] < _USUAL_KEPT_MS}
        usual = {key: self._kept[*apps, *key][1] for key in wanted if (*apps, *key) in self._kept}
        if missing := wanted - set(usual):
            start_ms = max(0, min(query.start_ms, end_ms - USUAL_SPAN_MS))
            names = tuple(sorted({name for _, name in missing}))
            day = Query(query.dataset, query.apps, start_ms, end_ms, {"name": names}, ("kind", "name"))
            medians_ms, events = _read_medians(planner, day, missing)
            costly = planner.count(day) > planner.settings.limits.exact_events
            for key in missing:
                usual[key] = medians_ms.get(key, {})
                if costly or events.get(key, 0) >= SMALL_SAMPLE:
                    self._kept[*apps, *key] = end_ms, usual[key]
        return usual


def _read_medians(
    planner: Planner, query: Query, wanted: set[Key]
) -> tuple[dict[Key, dict[str, int]], dict[Key, int]]:
    """Also how many events of each name were read."""
    not_slow = f"outcome = 'ok' AND total_ms <= {planner.settings.slow_ms:d} AND notEmpty(stage_ms)"
    medians_ms: dict[Key, dict[str, int]] = defaultdict(dict)
    events = {}

    def read(plan: Plan) -> None:
        bind = Bindings()
        rows = planner.store.query(
            f"""
            SELECT kind, name, stage, quantileExactLow(0.5)(ms), count() FROM {plan.rows(bind)}
            ARRAY JOIN arrayPushBack(stage_names, '{UNACCOUNTED}') AS stage,
                arrayPushBack(CAST(stage_ms AS Array(Int64)), total_ms - toInt64(arraySum(stage_ms))) AS ms
            GROUP BY kind, name, stage ORDER BY count() DESC LIMIT {MAX_STAGES} BY kind, name
            """,
            bind.values,
        )
        for kind, name, stage, median_ms, count in rows:
            medians_ms[kind, name][stage] = median_ms
            if stage == UNACCOUNTED:
                events[kind, name] = count

    plan = planner.plan_rows(query, not_slow, max_rows=_SAMPLE_ABOVE_ROWS)
    read(plan)
    seen = [({"kind": kind, "name": name}, count) for (kind, name), count in events.items()]
    if plan.sampled and not wanted <= events.keys() and (rare := plan_rare_groups(planner.store, plan, seen)):
        read(rare)
    return medians_ms, events
