"""Recomputing the rollup of each period that has had arrivals since it was last rolled up.

A rollup is never added to, so doing one twice, or being killed during one, changes no figure.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rumline_aggregator.figures.buckets import bucket_sql, compacted_sql
from rumline_aggregator.figures.coverage import Coverage, cover
from rumline_aggregator.figures.folding import STAGE, STAGES_PER_APP, crowded, folded
from rumline_aggregator.figures.selection import Bindings, Selection
from rumline_aggregator.figures.source import PARTS, Source
from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS, Clock, now_ms
from rumline_core.model.dimensions import AUDIENCES
from rumline_core.store import QueryLimitError, Store
from rumline_core.store.periods import (
    EVENT_LEDGER,
    MINUTES_KEPT_MS,
    STRAGGLER_AGE_MS,
    TIERS_MS,
    Period,
    read_periods,
    write_periods,
)

KEPT_APART = {"name": 2000, "release": 200, STAGE: STAGES_PER_APP}

# By tier: how long after its end a period is left to fill; the least time between two of its rollups,
# while queries read the finer tiers instead; and how many are rolled up in one statement.
_SETTLING_MS = {MINUTE_MS: STRAGGLER_AGE_MS + 5000, HOUR_MS: MINUTE_MS, DAY_MS: 2 * MINUTE_MS}
_PAUSE_MS = {MINUTE_MS: 0, HOUR_MS: 5 * MINUTE_MS, DAY_MS: 15 * MINUTE_MS}
_AT_ONCE = {MINUTE_MS: 60, HOUR_MS: 6, DAY_MS: 1}
_PAUSE_AFTER_LIMIT_MS = HOUR_MS
_BLOCK_ROWS = 4096  # a row holds a whole histogram


class Roller:
    def __init__(
        self,
        store: Store,
        clock: Clock = now_ms,
        ledger: str = EVENT_LEDGER,
        roll: Callable[[Store, Sequence[Period], int], None] | None = None,
    ) -> None:
        self._ledger = ledger
        self._roll = roll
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
            for period in read_periods(self._store, 0, now, only_outdated=True, ledger=self._ledger)
            if period.end_ms + _SETTLING_MS[period.tier_ms] <= now
            and (period.tier_ms, period.start_ms) not in self._paused_until_ms
            and (period.tier_ms != MINUTE_MS or period.start_ms >= now - MINUTES_KEPT_MS)
        ]
        if not due:
            return False
        tier_ms = min(period.tier_ms for period in due)
        batch = [period for period in due if period.tier_ms == tier_ms][-_AT_ONCE[tier_ms] :]
        if tier_ms in self._one_at_a_time:
            if len(batch) == 1:
                self._one_at_a_time.remove(tier_ms)
            batch = batch[-1:]
        pause_ms = _PAUSE_MS[tier_ms]
        try:
            (self._roll or roll_up)(self._store, batch, now)
        except QueryLimitError:
            # A batch that is too much is split up, and a period that is does not hold up the others.
            self._one_at_a_time.add(tier_ms)
            pause_ms = 0 if len(batch) > 1 else _PAUSE_AFTER_LIMIT_MS
            raise
        finally:
            self._paused_until_ms |= {(tier_ms, period.start_ms): now + pause_ms for period in batch}
        return True


def roll_up(store: Store, batch: Sequence[Period], now: int) -> None:
    """`batch` holds periods of one tier, oldest first, as read from the ledger before this call."""
    tier_ms = batch[0].tier_ms
    selection = Selection(None, batch[0].start_ms, batch[-1].end_ms)
    ledger = read_periods(store, selection.start_ms, selection.end_ms)
    finer_ms = [finer for finer in TIERS_MS if finer < tier_ms]
    coverage = Coverage(selection.start_ms, selection.start_ms)
    for period in batch:
        coverage.extend(cover(period.start_ms, period.end_ms, ledger, finer_ms, now))

    plain = Source(selection, coverage, no_stragglers=tier_ms == MINUTE_MS)
    limits = crowded(store, plain, KEPT_APART, in_background=True)
    for dimension in ("", *AUDIENCES):
        source = replace(
            plain,
            columns=("kind", "name", "release", *([dimension] if dimension else [])),
            slot=f"{{0}} - {{0}} % {tier_ms}",
            histograms=("total",) if dimension else PARTS,
        )
        bind = Bindings()
        name, release, label = (folded(column, plain, limits, bind) for column in ("name", "release", STAGE))
        starts = bind([period.start_ms // 1000 for period in batch], "Array(UInt32)")
        versions = bind([period.arrivals for period in batch], "Array(UInt64)")
        key = "app, period, kind, its_name, its_release, its_audience, part, its_label"
        rows = f"""(
            SELECT app, toUInt32(intDiv(time_ms, {tier_ms}) * {tier_ms // 1000}) AS period, kind,
                {name} AS its_name, {release} AS its_release, {dimension or "''"} AS its_audience, part,
                {label} AS its_label, events, sum_ms,
                arrayMap(ms -> {bucket_sql("ms")}, buckets) AS edges, counts AS tallies
            FROM {source.sql(bind, *PARTS)})"""
        # Each row is compacted before it joins the others too, which bounds the memory of a busy name.
        joined = f"""(
            SELECT {key}, sum(events) AS all_events, sum(sum_ms) AS all_ms,
                groupArrayArray(compact_edges) AS edges, groupArrayArray(compact_tallies) AS tallies
            FROM {compacted_sql(rows, f"{key}, events, sum_ms")} GROUP BY {key})"""
        store.execute(
            f"""
            INSERT INTO rollups (tier, dimension, app, start, kind, name, release, audience, part, label,
                events, sum_ms, buckets, counts, version)
            SELECT {tier_ms // 1000}, '{dimension}', *, transform(period, {starts}, {versions}, toUInt64(0))
            FROM {compacted_sql(joined, f"{key}, all_events, all_ms")}
            SETTINGS max_block_size = {_BLOCK_ROWS}
            """,
            bind.values,
        )
    write_periods(store, (Period(tier_ms, period.start_ms, rolled=period.arrivals) for period in batch))
