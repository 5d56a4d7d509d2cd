"""The requests, scripts, resources and elements that took the time, by what they cost in all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rumline_aggregator.query.intervals import Interval, count_interval, mean_interval
from rumline_aggregator.query.planner import Planner
from rumline_aggregator.query.query import TIME, Query
from rumline_aggregator.query.results import Summary
from rumline_aggregator.query.sampling import sampled_summary
from rumline_aggregator.query.sql import Bindings
from rumline_aggregator.query.targets import TargetSelection
from rumline_core.model.apdex import SMALL_SAMPLE
from rumline_core.model.dimensions import OTHER
from rumline_core.model.events import DOCUMENT, NETWORK_PHASES
from rumline_core.model.vitals import PHASES, Vital

MAX_TARGETS = 100
_MAX_ROWS = 20_000  # over all groups
_NO_SUMS = "(emptyArrayString(), emptyArrayUInt64(), emptyArrayUInt64())"
_PHASE_ORDER = (*(phase for phases in PHASES.values() for phase in phases), *NETWORK_PHASES)
_ALL_TARGETS = TargetSelection()


@dataclass(frozen=True)
class TargetFigures:
    key: Mapping[str, Any]  # by the query's dimensions and step, and "stage" if that was asked for
    type: str
    target: str
    third_party: bool
    stage: str | None  # where most of its time lay, if that is known
    count: int  # of the events that name it
    events_read: int  # fewer than that in a sample
    mean: float  # in ms, or for CLS its score
    phases_ms: Mapping[str, float]  # the means of the vitals that named it, or of a document's network phases
    server_timing_ms: Mapping[str, float]  # the means of a document's
    count_interval: tuple[int, int] | None  # only from a sample
    mean_interval: Interval | None

    @property
    def small_sample(self) -> bool:
        return self.events_read < SMALL_SAMPLE

    @property
    def total(self) -> float:
        return self.count * self.mean


def read_targets(
    planner: Planner,
    query: Query,
    selection: TargetSelection = _ALL_TARGETS,
    vital: Vital | None = None,
    *,
    only_not_good: bool = False,
    by_stage: bool = False,
    limit: int = MAX_TARGETS,
    max_rows: int | None = None,
) -> Summary[TargetFigures]:
    """The costliest first. Each group keeps `limit` apart, and the rest are its (other), which comes last.

    `vital` goes with a query of vitals. A target with no time of its own costs that vital's whole value.
    """
    condition, cost, per_unit = selection.names_any(), "toUInt64(entry_ms)", 1
    phases = server_timing = _NO_SUMS
    if vital:
        condition += f" AND {_samples_of(vital, only_not_good)}"
        cost = "toUInt64(if(entry_ms > 0, 1000 * entry_ms, millionths))" if vital.unit else "millionths"
        phases, per_unit = _sums("phase", "is_first"), vital.millionths_per_unit
    elif selection.with_documents:
        phases, server_timing = (
            _sums(of, f"entry_type = '{DOCUMENT}'") for of in ("network", "server_timing")
        )
    plan, bind = planner.plan_rows(query, condition, max_rows), Bindings()

    keys = {name: query.column(name) for name in query.group_by}
    if query.step_ms:
        keys[TIME] = f"intDiv(toUnixTimestamp64Milli(time), {query.step_ms:d}) * {query.step_ms:d}"
    if by_stage:
        keys["stage"] = "entry_stage"
    key = "".join(f"key{index}, " for index in range(len(keys)))
    rows = planner.store.query(
        f"""
        WITH in_stages AS (
            SELECT {"".join(f"{sql} AS key{index}, " for index, sql in enumerate(keys.values()))}
                entry_stage, entry_type, entry_target, group_type, group_target,
                max(entry_third_party) AS outside, countIf(is_first) AS n, sum(amount) AS cost,
                sum(toFloat64(amount) * group_amount) AS squares,
                {phases} AS phases, {server_timing} AS server_timing
            FROM {selection.rows(plan, bind, cost, by_stage=by_stage)} WHERE group_key != 0
            GROUP BY {key}entry_stage, entry_type, entry_target, group_type, group_target
        ), ranked AS (
            SELECT *,
                dense_rank() OVER (PARTITION BY ({key}1) ORDER BY whole DESC, group_type, group_target)
                    AS rank
            FROM (
                SELECT *, sum(cost) OVER (PARTITION BY {key}group_type, group_target) AS whole FROM in_stages)
        )
        SELECT {key}rank > {limit:d} AS rest, if(rest, '{OTHER}', group_type) AS type,
            if(rest, '{OTHER}', group_target) AS target,
            groupUniqArray(2)([toString(entry_type), toString(entry_target)]), min(outside),
            sumMap([toString(entry_stage)], [cost]), sum(n), sum(cost) AS all_cost, sum(squares),
            sumMap(phases), sumMap(server_timing)
        FROM ranked GROUP BY {key}rest, type, target
        ORDER BY rest, all_cost DESC, type, target LIMIT {_MAX_ROWS}
        """,
        bind.values,
    )
    targets = []
    for row in rows:
        rest, *label, members, outside, stage_costs, count, total, squares, phase_sums, timing_sums = row[
            len(keys) :
        ]
        if selection.grouping == "mixed" and len(members) == 1 and not rest:
            [label] = members
        stage, _ = max(zip(*stage_costs, strict=True), key=lambda pair: pair[1], default=("", 0))
        mean = mean_interval(count, total / per_unit, squares / per_unit**2) if plan.sampled else None
        targets.append(
            TargetFigures(
                key=dict(zip(keys, row, strict=False)),
                type=label[0],
                target=label[1],
                third_party=bool(outside),
                stage=stage if stage and (by_stage or not rest) else None,
                count=count * plan.weight,
                events_read=count,
                mean=total / count / per_unit,
                phases_ms=_phase_means(phase_sums),
                server_timing_ms=_means(*timing_sums),
                count_interval=count_interval(count, plan.weight) if plan.sampled else None,
                mean_interval=mean,
            )
        )
    return sampled_summary(plan, targets)


@dataclass(frozen=True)
class PhaseFigures:
    key: Mapping[str, str]
    phases_ms: Mapping[str, float]  # each over the vitals that have it


def read_phases(
    planner: Planner, query: Query, vital: Vital, *, only_not_good: bool = False
) -> Summary[PhaseFigures]:
    """The busiest group first. A vital has phases even where the browser named no element."""
    plan = planner.plan_rows(query, f"notEmpty(phase_ms) AND {_samples_of(vital, only_not_good)}")
    bind = Bindings()
    rows = planner.store.query(
        f"""
        SELECT {"".join(f"{query.column(name)}, " for name in query.group_by)}{_sums("phase", "1")}
        FROM {plan.rows(bind)} GROUP BY ALL HAVING count() > 0 ORDER BY count() DESC LIMIT {_MAX_ROWS}
        """,
        bind.values,
    )
    groups = [
        PhaseFigures(dict(zip(query.group_by, key, strict=True)), _phase_means(sums)) for *key, sums in rows
    ]
    return sampled_summary(plan, groups)


def _samples_of(vital: Vital, only_not_good: bool) -> str:
    not_good = f" AND millionths > {vital.to_millionths(vital.good_upto):d}" if only_not_good else ""
    return f"metric = '{vital.metric}'{not_good}"


def _sums(of: str, condition: str) -> str:
    """The names in a pair of columns such as phase_names and phase_ms, with the sum and the count of each."""
    ones = f"arrayMap(ms -> toUInt64(1), {of}_ms)"
    return f"sumMapIf(CAST({of}_names AS Array(String)), {of}_ms, {ones}, {condition})"


def _means(names: Sequence[str], sums_ms: Sequence[int], counts: Sequence[int]) -> dict[str, float]:
    return {name: sum_ms / count for name, sum_ms, count in zip(names, sums_ms, counts, strict=True)}


def _phase_means(sums: Sequence[Any]) -> dict[str, float]:
    means = _means(*sums)
    return {phase: means[phase] for phase in _PHASE_ORDER if phase in means}
