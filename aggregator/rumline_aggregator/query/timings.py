"""The statement that sums histograms of timings into groups, and the reading of its rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from rumline_aggregator.query.batches import read_in_batches
from rumline_aggregator.query.histograms import Histograms
from rumline_aggregator.query.intervals import (
    QUANTILE_LEVELS,
    count_interval,
    mean_interval,
    quantile_interval,
    score_interval,
)
from rumline_aggregator.query.results import PERCENTILES, Group, Intervals, StageFigures
from rumline_aggregator.query.sql import Bindings
from rumline_aggregator.query.thresholds import threshold_sql
from rumline_aggregator.query.top_n import STAGE, STAGES_PER_APP, TopN
from rumline_core.model.apdex import TOLERATING_FACTOR, Apdex
from rumline_core.model.dimensions import OTHER
from rumline_core.model.events import NETWORK_PHASES, OUTCOMES, UNACCOUNTED, enclosing_stage
from rumline_core.settings import Settings
from rumline_core.store import Store

# The engine takes the first value whose running count reaches ceil(level * count), in floating point,
# where 0.07 * 100 is over 7. Slightly lower levels give the nearest rank up to 10^10 events.
_LEVELS = ", ".join(repr(percentile / 100 - 1e-13) for percentile in PERCENTILES)
_MAX_ROWS = 50_000  # of an answer that may be a flood
_SQUARES = "sum(arraySum((ms, n) -> toFloat64(ms) * ms * n, buckets, counts))"
_SUMS = "sum(events), sum(sum_ms), quantilesExactWeightedArrayIf({levels})(buckets, counts, {wanted})"


class Row(NamedTuple):
    part: str
    label: str
    events: int
    sum_ms: int
    quantiles_ms: Sequence[
        int
    ]  # at PERCENTILES, and for a sample's totals then at QUANTILE_LEVELS; of ok events
    within: Sequence[int]  # of T, of 4T, of the slow limit, then of each band's edge
    thresholds_ms: Sequence[float]
    squares: float  # the sum of a sample's squared totals

    @property
    def percentiles_ms(self) -> dict[int, int]:
        return dict(zip(PERCENTILES, self.quantiles_ms, strict=False))


def read_rows(
    store: Store, settings: Settings, top: TopN, t_ms: float | None, with_stages: bool
) -> list[tuple[dict[str, Any], list[Row]]]:
    """Each group's key and rows.

    Checking a limit first takes a pass of its own. Only a flood reaches the high ones, so those are checked
    on the answer, which is read again if it is over one. So are a sample's, where any pass costs as much.
    """
    top = replace(top, points_sql=partial(_points_sql, settings, top.histograms.plan.query.apps, t_ms))
    checked_first = 0 if top.histograms.plan.sampled else STAGES_PER_APP
    low = {name: limit for name, limit in top.limits.items() if limit < checked_first}
    groups = _read(store, settings, replace(top, limits=low).exceeded(store), t_ms, with_stages, _MAX_ROWS)
    values = {name: {key[name] for key, _ in groups} for name in top.limits if name != STAGE}
    values[STAGE] = {row.label for _, rows in groups for row in rows if row.part == "stage"}
    whole = sum(len(rows) for _, rows in groups) < _MAX_ROWS
    if whole and all(len(values[name]) <= limit for name, limit in top.limits.items() if name not in low):
        return groups
    return _read(store, settings, top.exceeded(store), t_ms, with_stages)


def read_rows_side_by_side(
    store: Store, settings: Settings, histograms: Histograms, dimensions: Sequence[str]
) -> list[tuple[dict[str, Any], list[Row]]] | None:
    """As `read_rows`, by each of the dimensions alone, in one pass. None if there are too many values."""
    query = histograms.plan.query
    pairs = ", ".join(f"({place}, toString({query.column(name)}))" for place, name in enumerate(dimensions))
    keys = {"pair": f"arrayJoin([{pairs}])"}
    groups = _read(store, settings, TopN(histograms, {}), None, False, _MAX_ROWS, keys)
    if sum(len(rows) for _, rows in groups) >= _MAX_ROWS:
        return None
    return [({dimensions[place]: value}, rows) for key, rows in groups for place, value in key.values()]


def _threshold_sql(settings: Settings, apps: Sequence[str] | None, t_ms: float | None, bind: Bindings) -> str:
    return threshold_sql(settings, apps, bind) if t_ms is None else bind(t_ms, "Float64")


def _points_sql(settings: Settings, apps: Sequence[str] | None, t_ms: float | None, bind: Bindings) -> str:
    """A histogram's part of APDEX's numerator. An aborted event, which APDEX leaves out, loses no points."""
    threshold = _threshold_sql(settings, apps, t_ms, bind)
    tolerated = f"(ms <= {TOLERATING_FACTOR} * {threshold})"
    points = f"(label = 'ok') * ((ms <= {threshold}) + {tolerated}) / 2 + (label = 'aborted') * {tolerated}"
    return f"arraySum((ms, n) -> n * ({points}), buckets, counts)"


def _read(
    store: Store,
    settings: Settings,
    top: TopN,
    t_ms: float | None,
    with_stages: bool,
    max_rows: int | None = None,
    keys: Mapping[str, str] | None = None,
) -> list[tuple[dict[str, Any], list[Row]]]:
    """A group comes from one statement, so that its totals and stages are of the same events."""
    histograms, bind = top.histograms, Bindings()
    keys, sampled = keys or top.keys(bind), histograms.plan.sampled
    aliases = "".join(f"key{index}, " for index in range(len(keys))) + "part, top_label"
    columns = "".join(f"{key} AS key{index}, " for index, key in enumerate(keys.values()))
    columns += f"part, {top.sql(STAGE, bind)} AS top_label, events, sum_ms, buckets, counts"
    threshold = _threshold_sql(settings, histograms.plan.query.apps, t_ms, bind)
    edges = ["t_ms", f"{TOLERATING_FACTOR} * t_ms", settings.slow_ms, *settings.bands_ms]
    within = ", ".join(f"sum(arraySum((ms, n) -> n * (ms <= {edge}), buckets, counts))" for edge in edges)
    limit = f"LIMIT {max_rows:d}" if max_rows else ""
    levels = f"{_LEVELS}, {QUANTILE_LEVELS}" if sampled else _LEVELS
    selects = [
        f"""
        SELECT {aliases}, {_SUMS.format(levels=levels, wanted="top_label = 'ok'")},
            [{within}], groupUniqArray(t_ms), {_SQUARES if sampled else "toFloat64(0)"}
        FROM (SELECT {columns}, {threshold} AS t_ms FROM {histograms.sql(bind, "total")})"""
    ]
    if with_stages:
        selects.append(f"""
        SELECT {aliases}, {_SUMS.format(levels=_LEVELS, wanted=1)},
            emptyArrayUInt64(), emptyArrayFloat64(), toFloat64(0)
        FROM (SELECT {columns} FROM {histograms.sql(bind, "stage", "network")})""")

    def sql(condition: str) -> str:
        return " UNION ALL ".join(
            f"{select} WHERE {condition} GROUP BY {aliases} {limit}" for select in selects
        )

    # A series' groups each lie in one stretch of the rollups, so they are spilled only once.
    if histograms.plan.reads_rollups and keys and not histograms.time_key:
        found = read_in_batches(store, sql, bind.values, [f"key{index}" for index in range(len(keys))])
    else:
        found = store.query(sql("1"), bind.values)
    grouped = defaultdict(list)
    for row in found:
        grouped[tuple(row[: len(keys)])].append(Row(*row[len(keys) :]))
    return [(dict(zip(keys, key, strict=True)), rows) for key, rows in sorted(grouped.items())]


def group_of(
    key: Mapping[str, Any], rows: list[Row], bands_ms: Sequence[int], max_stages: int, only_sums: bool
) -> Group:
    totals = {row.label: row for row in rows if row.part == "total"}
    ok = totals.get("ok")
    count = ok.events if ok else 0
    edges = [0, *ok.within[3:], count] if ok else [0] * (len(bands_ms) + 2)
    bands = zip([*bands_ms, None], edges, edges[1:], strict=False)

    def figures(row: Row, of_events: int) -> StageFigures:
        percentiles = None if only_sums else row.percentiles_ms
        return StageFigures(row.sum_ms / of_events, row.events, percentiles)

    stages: dict[str, StageFigures] = {}
    if ok and max_stages:
        timed = [row for row in rows if row.part == "stage"]
        busiest = sorted((row for row in timed if row.label != OTHER), key=lambda r: (-r.events, r.label))
        kept = sorted(busiest[:max_stages], key=lambda row: (-row.sum_ms, row.label))
        labels = {row.label for row in timed}
        stages = {
            row.label: replace(figures(row, count), within=enclosing_stage(row.label, labels)) for row in kept
        }
        outermost = [row for row in timed if not enclosing_stage(row.label, labels)]
        staged_ms = sum(row.sum_ms for row in outermost)
        if left_out := [row for row in outermost if row.label not in stages]:
            stages[OTHER] = StageFigures(sum(row.sum_ms for row in left_out) / count)
        stages[UNACCOUNTED] = StageFigures((ok.sum_ms - staged_ms) / count)
    # A phase that the browser did not give is unknown, not zero, so its mean is over those that have it.
    phases = {row.label: figures(row, row.events) for row in rows if row.part == "network"}
    return Group(
        key=key,
        apdex=_apdex(totals),
        outcomes={outcome: totals[outcome].events if outcome in totals else 0 for outcome in OUTCOMES},
        slow=sum(row.events - row.within[2] for row in totals.values()),
        mean_ms=ok.sum_ms / count if ok else None,
        percentiles_ms=ok.percentiles_ms if ok else {},
        bands=tuple((edge, upto - below) for edge, below, upto in bands),
        stages=stages,
        network={phase: phases[phase] for phase in NETWORK_PHASES if phase in phases},
    )


def estimated_group(seen: Group, rows: list[Row], weight: int) -> Group:
    """What a sample's group says about all its events."""
    apdex = seen.apdex
    ok = next((row for row in rows if (row.part, row.label) == ("total", "ok")), None)

    def scaled(stages: Mapping[str, StageFigures]) -> dict[str, StageFigures]:
        return {name: replace(one, events=one.events and one.events * weight) for name, one in stages.items()}

    zones = apdex.satisfied, apdex.tolerating, apdex.frustrated
    return replace(
        seen,
        apdex=Apdex(zones[0] * weight, zones[1] * weight, zones[2] * weight, apdex.t_ms, weight),
        outcomes={outcome: count * weight for outcome, count in seen.outcomes.items()},
        slow=seen.slow * weight,
        bands=tuple((edge, count * weight) for edge, count in seen.bands),
        stages=scaled(seen.stages),
        network=scaled(seen.network),
        intervals=Intervals(
            count=count_interval(apdex.count, weight),
            apdex=score_interval(*zones),
            slow=count_interval(seen.slow, weight),
            mean_ms=mean_interval(ok.events, ok.sum_ms, ok.squares) if ok else None,
            percentiles_ms={
                rank: quantile_interval(rank / 100, ok.events, ok.quantiles_ms[len(PERCENTILES) :])
                if ok
                else None
                for rank in PERCENTILES
            },
        ),
    )


def _apdex(totals: Mapping[str, Row]) -> Apdex:
    satisfied, within_tolerance = totals["ok"].within[:2] if "ok" in totals else (0, 0)
    left_out = totals["aborted"].within[1] if "aborted" in totals else 0
    frustrated = sum(row.events for row in totals.values()) - within_tolerance - left_out
    thresholds = {t_ms for row in totals.values() for t_ms in row.thresholds_ms}
    t_ms = thresholds.pop() if len(thresholds) == 1 else None
    return Apdex(satisfied, within_tolerance - satisfied, frustrated, t_ms)
