"""The requests, scripts, resources and elements that took the time, by what they cost in all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rumline_aggregator.query.intervals import Interval, count_interval, mean_interval
from rumline_aggregator.query.planner import Planner
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.results import Summary
from rumline_aggregator.query.sampling import sampled_summary
from rumline_aggregator.query.sql import Bindings
from rumline_core.model.dimensions import OTHER
from rumline_core.model.vitals import PHASES, Vital

MAX_TARGETS = 100
_MAX_ROWS = 20_000  # over all groups
_PHASE_SUMS = "CAST(phase_names AS Array(String)), phase_ms, arrayMap(ms -> toUInt64(1), phase_ms)"
_NO_PHASES = "(emptyArrayString(), emptyArrayUInt64(), emptyArrayUInt64())"


@dataclass(frozen=True)
class TargetFigures:
    key: Mapping[str, str]  # by the query's dimensions, and "stage" if that was asked for
    type: str
    target: str
    third_party: bool
    stage: str | None  # where most of its time lay, if that is known
    count: int
    mean: float  # in ms, or for CLS its score
    phases_ms: Mapping[str, float]  # the means of the vitals that named it
    count_interval: tuple[int, int] | None  # only from a sample
    mean_interval: Interval | None

    @property
    def total(self) -> float:
        return self.count * self.mean


def read_targets(
    planner: Planner,
    query: Query,
    vital: Vital | None = None,
    *,
    by_stage: bool = False,
    stages: Sequence[str] = (),
    third_party: bool | None = None,
    limit: int = MAX_TARGETS,
) -> Summary[TargetFigures]:
    """The costliest first. Each group keeps `limit` apart, and the rest are its (other), which comes last.

    `vital` goes with a query of vitals. A target with no time of its own costs that vital's whole value.
    """
    plan = planner.plan_rows(
        query, "notEmpty(target_ms)" + (f" AND metric = '{vital.metric}'" if vital else "")
    )
    bind = Bindings()
    cost, phases, per_unit = "own_ms", _NO_PHASES, 1
    if vital:
        cost = "if(own_ms > 0, 1000 * toUInt64(own_ms), millionths)" if vital.unit else "millionths"
        phases, per_unit = f"sumMap({_PHASE_SUMS})", vital.millionths_per_unit
    conditions = ["1"]
    if stages:
        conditions.append(f"own_stage IN {bind(list(stages), 'Array(String)')}")
    if third_party is not None:
        conditions.append(f"own_third_party = {third_party:d}")
    names = [*query.group_by, *(["stage"] if by_stage else [])]
    key = _columns(query) + ("own_stage, " if by_stage else "")
    rows = planner.store.query(
        f"""
        WITH in_stages AS (
            SELECT {_columns(query)}own_stage, own_type, own_target,
                max(own_third_party) AS outside, count() AS n, sum({cost}) AS cost,
                sum(toFloat64({cost}) * {cost}) AS squares, {phases} AS phases
            FROM {plan.rows(bind)}
            ARRAY JOIN target_types AS own_type, targets AS own_target, target_ms AS own_ms,
                target_stages AS own_stage, target_third_party AS own_third_party
            WHERE {" AND ".join(conditions)}
            GROUP BY {_columns(query)}own_stage, own_type, own_target
        ), ranked AS (
            SELECT *,
                dense_rank() OVER (PARTITION BY ({key}1) ORDER BY whole DESC, own_type, own_target) AS place
            FROM (SELECT *, sum(cost) OVER (PARTITION BY {key}own_type, own_target) AS whole FROM in_stages)
        )
        SELECT {key}place > {limit:d} AS rest, if(rest, '{OTHER}', own_type) AS type,
            if(rest, '{OTHER}', own_target) AS target, min(outside), argMax(own_stage, cost), sum(n),
            sum(cost) AS all_cost, sum(squares), sumMap(phases)
        FROM ranked GROUP BY {key}rest, type, target
        ORDER BY rest, all_cost DESC, type, target LIMIT {_MAX_ROWS}
        """,
        bind.values,
    )
    targets = []
    for *values, rest, kind, target, outside, stage, count, total, squares, phase_sums in rows:
        mean = mean_interval(count, total / per_unit, squares / per_unit**2) if plan.sampled else None
        targets.append(
            TargetFigures(
                key=dict(zip(names, values, strict=True)),
                type=kind,
                target=target,
                third_party=bool(outside),
                stage=stage if stage and (by_stage or not rest) else None,
                count=count * plan.weight,
                mean=total / count / per_unit,
                phases_ms=_phase_means(*phase_sums),
                count_interval=count_interval(count, plan.weight) if plan.sampled else None,
                mean_interval=mean,
            )
        )
    return sampled_summary(plan, targets)


@dataclass(frozen=True)
class PhaseFigures:
    key: Mapping[str, str]
    phases_ms: Mapping[str, float]  # each over the vitals that have it


def read_phases(planner: Planner, query: Query, vital: Vital) -> Summary[PhaseFigures]:
    """The busiest group first. A vital has phases even where the browser named no element."""
    plan, bind = planner.plan_rows(query, f"notEmpty(phase_ms) AND metric = '{vital.metric}'"), Bindings()
    rows = planner.store.query(
        f"""
        SELECT {_columns(query)}sumMap({_PHASE_SUMS})
        FROM {plan.rows(bind)} GROUP BY ALL HAVING count() > 0 ORDER BY count() DESC LIMIT {_MAX_ROWS}
        """,
        bind.values,
    )
    groups = [
        PhaseFigures(dict(zip(query.group_by, key, strict=True)), _phase_means(*sums)) for *key, sums in rows
    ]
    return sampled_summary(plan, groups)


def _columns(query: Query) -> str:
    return "".join(f"{query.column(name)}, " for name in query.group_by)


def _phase_means(names: Sequence[str], sums_ms: Sequence[int], counts: Sequence[int]) -> dict[str, float]:
    means = {name: sum_ms / count for name, sum_ms, count in zip(names, sums_ms, counts, strict=True)}
    return {phase: means[phase] for phases in PHASES.values() for phase in phases if phase in means}
