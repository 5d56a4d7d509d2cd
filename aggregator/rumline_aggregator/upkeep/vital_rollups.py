"""Recomputing the rollups of vitals, on the same terms as those of events."""

from collections.abc import Sequence

from rumline_aggregator.figures.coverage import Coverage, cover
from rumline_aggregator.figures.selection import Bindings, Selection
from rumline_aggregator.figures.vital_source import SPLITS, VitalSource
from rumline_aggregator.upkeep.rollups import KEPT_APART, Roller
from rumline_core.clock import Clock, now_ms
from rumline_core.store import Store
from rumline_core.store.periods import VITAL_LEDGER, Period, read_periods, write_periods
from rumline_core.store.vitals import VITAL_TIERS_MS


def vital_roller(store: Store, clock: Clock = now_ms) -> Roller:
    return Roller(store, clock, VITAL_LEDGER, roll_up_vitals)


def roll_up_vitals(store: Store, batch: Sequence[Period], now: int) -> None:
    """`batch` holds periods of one tier, oldest first, as read from the ledger before this call."""
    tier_ms = batch[0].tier_ms
    selection = Selection(None, batch[0].start_ms, batch[-1].end_ms)
    ledger = read_periods(store, selection.start_ms, selection.end_ms, ledger=VITAL_LEDGER)
    finer_ms = [finer for finer in VITAL_TIERS_MS if finer < tier_ms]
    coverage = Coverage(selection.start_ms, selection.start_ms)
    for period in batch:
        coverage.extend(cover(period.start_ms, period.end_ms, ledger, finer_ms, now))

    most = {column: KEPT_APART[column] for column in ("name", "release")}
    limits = VitalSource(selection, coverage, "page").crowded(store, most, in_background=True)
    for split, columns in SPLITS.items():
        source, bind = VitalSource(selection, coverage, split), Bindings()
        folded = "".join(f"{source.folded(c, limits.get(c), bind)} AS its_{c}, " for c in columns)
        key = ", ".join(["app", "period", "metric", *(f"its_{column}" for column in columns)])
        starts = bind([period.start_ms // 1000 for period in batch], "Array(UInt32)")
        versions = bind([period.arrivals for period in batch], "Array(UInt64)")
        store.execute(
            f"""
            INSERT INTO vital_rollups
                (tier, split, app, start, metric, {", ".join(columns)}, buckets, counts, version)
            SELECT {tier_ms // 1000}, '{split}', {key}, pairs.1, pairs.2,
                transform(period, {starts}, {versions}, toUInt64(0))
            FROM (
                SELECT {key}, sumMap(buckets, counts) AS pairs
                FROM (
                    SELECT app, toUInt32(intDiv(time_ms, {tier_ms}) * {tier_ms // 1000}) AS period, metric,
                        {folded}buckets, counts
                    FROM {source.sql(bind)}
                )
                GROUP BY {key}
            )
            """,
            bind.values,
        )
    write_periods(store, (Period(tier_ms, p.start_ms, rolled=p.arrivals) for p in batch), VITAL_LEDGER)
