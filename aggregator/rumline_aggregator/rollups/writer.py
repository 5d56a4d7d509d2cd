"""Recomputing the rollup of each period that has had arrivals since it was last rolled up.

A rollup is never added to, so doing one twice, or being killed during one, changes no figure.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rumline_aggregator.query.buckets import compacted_sql
from rumline_aggregator.query.coverage import Coverage, cover
from rumline_aggregator.query.histograms import Histograms
from rumline_aggregator.query.layouts import LAYOUTS, SAMPLE, Grouping
from rumline_aggregator.query.plan import STORED_SAMPLE_WEIGHT, Plan, in_sample_sql
from rumline_aggregator.query.query import Query
from rumline_aggregator.query.sql import Bindings, between
from rumline_aggregator.query.top_n import STAGE, STAGES_PER_APP, TopN
from rumline_aggregator.rollups.audit import keep_sound_rollups
from rumline_aggregator.rollups.width import MAX_RELEASES, read_width
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, Clock, now_ms
from rumline_core.model.datasets import Dataset
from rumline_core.model.dimensions import OTHER
from rumline_core.store import QueryLimitError, Store
from rumline_core.store.deletions import unfinished_deletions
from rumline_core.store.periods import LATE_AGE_MS, MINUTES_KEPT_MS, Period, read_periods, write_periods

MAX_VALUES = {
    "name": 2000,
    "release": MAX_RELEASES,
    STAGE: STAGES_PER_APP,
}  # of an app; the rest count as one

# By tier: how long after its end a period is left to fill; the least time between two of its rollups,
# while queries read the finer tiers instead; and how many are rolled up in one statement.
_SETTLING_MS = {MINUTE_MS: LATE_AGE_MS + 5000, HOUR_MS: MINUTE_MS, DAY_MS: 2 * MINUTE_MS}
_PAUSE_MS = {MINUTE_MS: 0, HOUR_MS: 5 * MINUTE_MS, DAY_MS: 15 * MINUTE_MS}
_AT_ONCE = {MINUTE_MS: 60, HOUR_MS: 6, DAY_MS: 1}
_PAUSE_AFTER_LIMIT_MS = HOUR_MS
_GATHERING_MS = 30 * MINUTE_MS
_BLOCK_ROWS = 4096  # a row holds a whole histogram


_Kept = Mapping[str, list[tuple[str, str]]]  # by dimension, each app's values that are not folded


@dataclass(frozen=True)
class _FoldingPlan(Plan):
    """It folds rare values in the raw rows, before they are grouped, or each would first cost a histogram."""

    kept: _Kept = field(default_factory=dict)

    def rows(self, bind: Bindings) -> str:
        rows = super().rows(bind)
        folded = ", ".join(f"{_folded(name, self.kept, bind)} AS {name}" for name in self.kept)
        return f"(SELECT * REPLACE ({folded}) FROM {rows})" if folded else rows


class RollupWriter:
    def __init__(
        self,
        store: Store,
        dataset: Dataset,
        clock: Clock = now_ms,
        roll: Callable[[Store, Dataset, Sequence[Period], int], None] | None = None,
        min_rows: int = 0,
    ) -> None:
        """Minutes that have fewer than `min_rows` between them are left to gather for a while."""
        self._min_rows = min_rows
        self._dataset = dataset
        self._roll = roll or roll_up
        self._store = store
        self._clock = clock
        self._paused_until_ms: dict[tuple[int, int], int] = {}
        self._one_at_a_time: set[int] = set()  # tiers

    def step(self) -> bool:
        """Roll up some of the periods that are due, finest first, and say whether there were any."""
        now = self._clock()
        self._paused_until_ms = {key: until for key, until in self._paused_until_ms.items() if until > now}
        due = [
            period
            for period in read_periods(
                self._store,
                0,
                now,
                only_outdated=True,
                groupings=_contents(self._dataset),
                ledger=self._dataset.ledger,
            )
            if period.end_ms + _SETTLING_MS[period.tier_ms] <= now
            and (period.tier_ms, period.start_ms) not in self._paused_until_ms
            and (period.tier_ms != MINUTE_MS or period.start_ms >= now - MINUTES_KEPT_MS)
        ]
        if self._can_wait([period for period in due if period.tier_ms == MINUTE_MS], now):
            due = [period for period in due if period.tier_ms != MINUTE_MS]
        if not due or unfinished_deletions(self._store):
            return False
        tier_ms = min(period.tier_ms for period in due)
        batch = [period for period in due if period.tier_ms == tier_ms][-_AT_ONCE[tier_ms] :]
        if tier_ms in self._one_at_a_time:
            if len(batch) == 1:
                self._one_at_a_time.remove(tier_ms)
            batch = batch[-1:]
        pause_ms = _PAUSE_MS[tier_ms]
        try:
            self._roll(self._store, self._dataset, batch, now)
        except QueryLimitError:
            # A batch that is too much is split up, and a period that is does not hold up the others.
            self._one_at_a_time.add(tier_ms)
            pause_ms = 0 if len(batch) > 1 else _PAUSE_AFTER_LIMIT_MS
            raise
        finally:
            self._paused_until_ms |= {(tier_ms, period.start_ms): now + pause_ms for period in batch}
        return True

    def _can_wait(self, minutes: Sequence[Period], now: int) -> bool:
        if not (self._min_rows and minutes and now - minutes[0].start_ms < _GATHERING_MS):
            return False
        during = between(minutes[0].start_ms, minutes[-1].end_ms)
        [(rows,)] = self._store.query(f"SELECT count() FROM {self._dataset.table} WHERE {during}")
        return bool(rows < self._min_rows)


def roll_up(store: Store, dataset: Dataset, batch: Sequence[Period], now: int) -> None:
    """`batch` holds periods of one tier, oldest first, as read from the ledger before this call.

    A period that is current gains only the groupings that it lacks.
    """
    tier_ms, layout = batch[0].tier_ms, LAYOUTS[dataset]
    query = Query(dataset, None, batch[0].start_ms, batch[-1].end_ms, step_ms=tier_ms)
    ledger = read_periods(store, query.start_ms, query.end_ms, ledger=dataset.ledger)
    # Rows can be lost at any time, and the next check of the store may be hours away.
    replaced = any(period.rolled and not period.current for period in ledger)
    if replaced and keep_sound_rollups(store, dataset, query.start_ms, query.end_ms, now):
        store.damaged_reads += 1
        return
    width = read_width(store, dataset, batch)
    if (
        tier_ms == MINUTE_MS
        and width.minutes_are_better_raw
        and not any(period.groupings for period in batch)
    ):
        # A period that holds no grouping is read from its raw rows.
        write_periods(store, (Period(tier_ms, p.start_ms, rolled=p.arrivals) for p in batch), dataset.ledger)
        return
    finer_ms = [finer for finer in dataset.tiers_ms if finer < tier_ms]

    kept: _Kept = {}

    def histograms(grouping: Grouping, periods: Sequence[Period]) -> Histograms:
        coverage = cover(((p.start_ms, p.end_ms) for p in periods), ledger, finer_ms, grouping.name, now)
        asked = replace(query, filters={"kind": ("load",)}, whole_wait=True) if grouping.whole_wait else query
        condition = "straggler = 0" if tier_ms == MINUTE_MS else "1"
        plan = _FoldingPlan(asked, coverage, grouping, condition=condition, kept=kept)
        return Histograms(plan, tuple(grouping.columns), grouping.bucketed)

    # Every grouping keeps the same values.
    limits = {name: n for name, n in MAX_VALUES.items() if name != STAGE or "stage" in layout.base.parts}
    limits["release"] = min(limits["release"], width.release_limit)
    top = TopN(histograms(layout.base, batch), limits).exceeded(store, in_background=True)
    kept = {name: _busiest(store, top, name) for name in top.limits if name != STAGE}
    top = replace(top, limits={name: n for name, n in top.limits.items() if name == STAGE})
    for grouping in layout.groupings:
        if periods := _lacking(batch, grouping.name):
            _insert(store, grouping, histograms(grouping, periods), top, periods)
        if grouping.app_wide in layout.stored(tier_ms) and (
            periods := _lacking(batch, grouping.app_wide.name)
        ):
            written = Coverage(rollups=[replace(period, rolled=period.arrivals) for period in periods])
            plan = Plan(replace(query, whole_wait=grouping.whole_wait), written, grouping)
            totals = Histograms(plan, tuple(grouping.app_wide.columns))
            _insert(store, grouping.app_wide, totals, TopN(totals, {}), periods)
    if tier_ms == HOUR_MS and (periods := _lacking(batch, SAMPLE)):
        _copy_sample(store, dataset, periods)
    held = _contents(dataset, tier_ms)
    write_periods(
        store, (Period(tier_ms, p.start_ms, rolled=p.arrivals, groupings=held) for p in batch), dataset.ledger
    )


def _busiest(store: Store, top: TopN, name: str) -> list[tuple[str, str]]:
    bind = Bindings()
    counts = Histograms(top.histograms.plan, (name,), bucketed=(), timed=False).sql(bind, "total")
    rows = store.query(
        f"SELECT app, {name} FROM {counts} WHERE {name} != '{OTHER}' GROUP BY app, {name} "
        f"ORDER BY sum(events) DESC, {name} LIMIT {top.limits[name]:d} BY app",
        bind.values,
        in_background=True,
    )
    return [(app, value) for app, value in rows]


def _folded(name: str, kept: _Kept, bind: Bindings) -> str:
    pairs = bind(kept[name], "Array(Tuple(String, String))")
    return f"toLowCardinality(if((app, {name}) IN {pairs}, toString({name}), '{OTHER}'))"


def _lacking(periods: Sequence[Period], grouping: str) -> list[Period]:
    return [period for period in periods if not period.holds(grouping)]


def _contents(dataset: Dataset, tier_ms: int = DAY_MS) -> frozenset[str]:
    """As the ledger names them. Only hours have a sample, but days name it too, or they would be outdated."""
    return frozenset([SAMPLE, *(grouping.name for grouping in LAYOUTS[dataset].stored(tier_ms))])


def _copy_sample(store: Store, dataset: Dataset, hours: Sequence[Period]) -> None:
    """Retractions and newer values are copied too, and replace rows there as they do in the raw table."""
    spans = " OR ".join(between(hour.start_ms, hour.end_ms) for hour in hours)
    store.execute(
        f"INSERT INTO {dataset.sample} SELECT * FROM {dataset.table} FINAL "
        f"WHERE ({spans}) AND {in_sample_sql(STORED_SAMPLE_WEIGHT)}"
    )


def _insert(
    store: Store, grouping: Grouping, histograms: Histograms, top: TopN, batch: Sequence[Period]
) -> None:
    plan, bind, tier_ms = histograms.plan, Bindings(), batch[0].tier_ms
    layout = plan.layout
    stored = {"part": "part", "label": "top_label", "events": "all_events", "sum_ms": "all_ms"}
    columns = {"app": "app", "start": "period"}
    columns |= {column: f"top_{name}" for name, column in grouping.columns.items()}
    columns |= {column: stored[figure] for column, figure in layout.written.items()}
    key = ", ".join(["app", "period", "part", *(f"top_{name}" for name in (*grouping.columns, STAGE))])
    kept = plan.kept if isinstance(plan, _FoldingPlan) else {}

    def folded(name: str) -> str:
        return _folded(name, kept, bind) if name in kept else top.sql(name, bind)

    rows = f"""(
        SELECT app, toUInt32(intDiv(time_ms, {tier_ms}) * {tier_ms // 1000}) AS period, part,
            {", ".join(f"{folded(name)} AS top_{name}" for name in (*grouping.columns, STAGE))},
            events, sum_ms, arrayMap(x -> {layout.bucket_sql("x")}, buckets) AS edges, counts AS weights
        FROM {histograms.sql(bind, *grouping.parts)})"""
    # Each row is compacted before it joins the others too, which bounds the memory of a busy name.
    joined = f"""(
        SELECT {key}, sum(events) AS all_events, sum(sum_ms) AS all_ms,
            groupArrayArray(compact_edges) AS edges, groupArrayArray(compact_weights) AS weights
        FROM {compacted_sql(rows, f"{key}, events, sum_ms")} GROUP BY {key})"""
    starts = bind([period.start_ms // 1000 for period in batch], "Array(UInt32)")
    versions = bind([period.arrivals for period in batch], "Array(UInt64)")
    store.execute(
        f"""
        INSERT INTO {plan.query.dataset.rollups}
            (tier, {layout.grouping_column}, {", ".join(columns)}, buckets, counts, version)
        SELECT {tier_ms // 1000}, '{grouping.name}', {", ".join(columns.values())},
            compact_edges, compact_weights, transform(period, {starts}, {versions}, toUInt64(0))
        FROM {compacted_sql(joined, f"{key}, all_events, all_ms")}
        SETTINGS max_block_size = {_BLOCK_ROWS}
        """,
        bind.values,
    )
