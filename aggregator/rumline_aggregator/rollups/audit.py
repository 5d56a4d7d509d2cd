"""Holding a dataset's raw rows, rollups and ledger against each other, by their counts in each period."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from rumline_aggregator.query.layouts import LAYOUTS
from rumline_core.clock import DAY_MS, HOUR_MS, LATEST_MS, MINUTE_MS
from rumline_core.model.datasets import Dataset
from rumline_core.store import Store
from rumline_core.store.periods import MINUTES_KEPT_MS, Damage, Period, read_periods

Key = tuple[int, int]  # a period's tier and start, in milliseconds


@dataclass
class _Rollup:
    """The latest rollup of a period."""

    version: int = 0
    counts: dict[str, int] = field(default_factory=dict)  # by grouping


def audit(store: Store, dataset: Dataset, now_ms: int, oldest_raw_ms: int, rollups_lost: bool) -> set[Period]:
    """The changes to the ledger that would make the three agree, or that mark a day as short of rows.

    A batch that is being stored can look like a fault, so act only on what two audits find alike.
    """
    minutes_since_ms = (now_ms - MINUTES_KEPT_MS) // HOUR_MS * HOUR_MS + HOUR_MS
    ledger = {(p.tier_ms, p.start_ms): p for p in read_periods(store, 0, LATEST_MS, ledger=dataset.ledger)}
    raw = _raw_counts(store, dataset, minutes_since_ms)
    rollups = _rollups(store, dataset)

    changes: set[Period] = set()
    for key in {*ledger, *raw, *rollups}:
        day_key = (DAY_MS, key[1] - key[1] % DAY_MS)
        period, rollup = ledger.get(key, Period(*key)), rollups.get(key, _Rollup())
        day = ledger.get(day_key, Period(*day_key))
        counted = _counted(dataset, key[0])
        if key[0] == MINUTE_MS and key[1] < minutes_since_ms:
            continue
        # A day with only rollups had expired, even if the ledger has lost that.
        no_raw_rows = day_key in rollups and not raw[day_key]
        if day.expired or (no_raw_rows and (not day.arrivals or day.end_ms <= oldest_raw_ms)):
            changes.update(_restore_expired(period, rollup))
            short = key == day_key and _rollups_disagree(day, rollups, counted, rollups_lost)
        else:
            changes.update(_redo(period, rollup, raw[key], counted))
            held = max(rollup.counts.values(), default=0)
            short = held > raw[key] and period.arrivals <= rollup.version
        if short and not day.damage:
            changes.add(Period(*day_key, damage=Damage.FOUND))
    return changes


@cache
def _counted(dataset: Dataset, tier_ms: int) -> frozenset[str]:
    """The groupings that hold every row."""
    return frozenset(
        grouping.name for grouping in LAYOUTS[dataset].stored(tier_ms) if not grouping.whole_wait
    )


def _redo(period: Period, rollup: _Rollup, rows: int, counted: frozenset[str]) -> Iterator[Period]:
    # A new rollup replaces the old only with a higher version, and its version is the count of arrivals.
    behind = max(period.rolled, rollup.version) - period.arrivals
    counts = rollup.counts if rollup.version >= period.rolled else {}
    lacks_rows = period.current and any(counts.get(name, 0) < rows for name in period.groupings & counted)
    if behind > 0 or lacks_rows or (rows and not period.arrivals):
        yield Period(period.tier_ms, period.start_ms, arrivals=max(behind, 0) + 1)


def _restore_expired(period: Period, rollup: _Rollup) -> Iterator[Period]:
    if rollup.counts and not (period.expired and period.rolled and period.groupings):
        final = Period(period.tier_ms, period.start_ms, closed=True, expired=True, rolled=rollup.version)
        yield replace(final, groupings=frozenset(rollup.counts))


def _rollups_disagree(day: Period, rollups: dict[Key, _Rollup], counted: frozenset[str], lost: bool) -> bool:
    """A day's rollup and those of its hours lie in different parts, so each shows what the other lacks."""
    hours = [rollups.get((HOUR_MS, ms), _Rollup()) for ms in range(day.start_ms, day.end_ms, HOUR_MS)]
    whole = rollups.get((DAY_MS, day.start_ms), _Rollup())
    totals = {whole.counts.get(name, 0) for name in day.groupings & counted}
    totals.add(sum(max(hour.counts.values(), default=0) for hour in hours))
    return len(totals) > 1 or (lost and totals == {0})


def _raw_counts(store: Store, dataset: Dataset, minutes_since_ms: int) -> Counter[Key]:
    in_minutes = f"ms >= {minutes_since_ms} AND straggler = 0" if MINUTE_MS in dataset.tiers_ms else "false"
    rows = store.query(
        f"""WITH toUnixTimestamp64Milli(time) AS ms
        SELECT {in_minutes} AS by_minute, ms - ms % if(by_minute, {MINUTE_MS}, {HOUR_MS}) AS start_ms, count()
        FROM {dataset.table} FINAL WHERE retracted = 0 GROUP BY by_minute, start_ms""",
        in_background=True,
    )
    counts: Counter[Key] = Counter()
    for by_minute, start_ms, count in rows:
        for tier_ms in (DAY_MS, HOUR_MS, MINUTE_MS) if by_minute else (DAY_MS, HOUR_MS):
            counts[tier_ms, start_ms - start_ms % tier_ms] += count
    return counts


def _rollups(store: Store, dataset: Dataset) -> dict[Key, _Rollup]:
    layout = LAYOUTS[dataset]
    count = "sumIf(events, part = 'total')" if "events" in layout.written else "sum(arraySum(counts))"
    rows = store.query(
        f"SELECT tier, start, version, {layout.grouping_column}, {count} FROM {dataset.rollups} FINAL "
        "GROUP BY ALL ORDER BY version",
        in_background=True,
    )
    rollups: dict[Key, _Rollup] = defaultdict(_Rollup)
    for tier_s, start_s, version, grouping, rows_held in rows:
        key = (tier_s * 1000, start_s * 1000)
        if version > rollups[key].version:
            rollups[key] = _Rollup(version)
        rollups[key].counts[grouping] = rows_held
    return dict(rollups)
