"""Holding a dataset's raw rows, rollups and ledger against each other, by their counts in each period."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache

from rumline_aggregator.query.layouts import LAYOUTS
from rumline_aggregator.query.sql import between
from rumline_core.clock import DAY_MS, HOUR_MS, LATEST_MS, MINUTE_MS
from rumline_core.model.datasets import Dataset
from rumline_core.store import Store
from rumline_core.store.periods import (
    KEPT,
    MINUTES_KEPT_MS,
    NARROWED,
    Damage,
    Period,
    read_periods,
    write_periods,
)

Key = tuple[int, int]  # a period's tier and start, in milliseconds


@dataclass
class _Rollup:
    """The latest rollup of a period."""

    version: int = 0
    counts: dict[str, int] = field(default_factory=dict)  # by grouping


@dataclass(frozen=True)
class _Counts:
    """What the ledger, the raw table and the rollups say about the periods of a range."""

    ledger: dict[Key, Period]
    raw: Counter[Key]
    ever_stored: Counter[Key]  # with the retracted rows, so that only a loss makes it fall
    rollups: dict[Key, _Rollup]
    minutes_since_ms: int

    def period(self, key: Key) -> Period:
        return self.ledger.get(key, Period(*key))

    def held(self, key: Key) -> int:
        return max(self.rollups.get(key, _Rollup()).counts.values(), default=0)


def audit(store: Store, dataset: Dataset, now_ms: int, oldest_raw_ms: int, rollups_lost: bool) -> set[Period]:
    """The changes to the ledger that would make the three agree, or that mark a day as short of rows.

    A batch that is being stored can look like a fault, so act only on what two audits find alike.
    """
    counts = _read_counts(store, dataset, 0, LATEST_MS, now_ms)
    raw, rollups = _without_surplus(counts), counts.rollups

    changes: set[Period] = set()
    for key in {*counts.ledger, *raw, *rollups}:
        day_key = _containing(DAY_MS, key)
        period, day, rollup = counts.period(key), counts.period(day_key), rollups.get(key, _Rollup())
        counted = _counted(dataset, key[0])
        if key[0] == MINUTE_MS and key[1] < counts.minutes_since_ms:
            continue
        # A day with only rollups had expired, even if the ledger has lost that.
        no_raw_rows = day_key in rollups and not counts.raw[day_key]
        if day.expired or (no_raw_rows and (not day.arrivals or day.end_ms <= oldest_raw_ms)):
            changes.update(_restore_expired(period, rollup))
            if key == day_key and not day.damage and _rollups_disagree(day, rollups, counted, rollups_lost):
                changes.add(Period(*day_key, damage=Damage.FOUND))
        elif kept := _keep(counts, key):
            changes.update(kept)
        elif not period.final:
            changes.update(_redo(period, rollup, raw[key], counted))
    return changes


def keep_sound_rollups(store: Store, dataset: Dataset, start_ms: int, end_ms: int, now_ms: int) -> bool:
    """Make each rollup in the range final that holds more than its raw rows, and say if there was one."""
    counts = _read_counts(store, dataset, start_ms, end_ms, now_ms)
    changes = {change for key in counts.rollups for change in _keep(counts, key)}
    write_periods(store, changes, dataset.ledger)
    return bool(changes)


def _keep(counts: _Counts, key: Key) -> list[Period]:
    """The changes to the ledger that keep a period's rollup, if a new one would have fewer rows."""
    period, day = counts.period(key), counts.period(_containing(DAY_MS, key))
    if period.final or day.expired or (key[0] == MINUTE_MS and key[1] < counts.minutes_since_ms):
        return []
    # A day is made from its hours, which are kept themselves.
    hours = [(HOUR_MS, ms) for ms in range(day.start_ms, day.end_ms, HOUR_MS)]
    if key[0] == DAY_MS:
        left = sum(max(counts.ever_stored[hour], counts.held(hour)) for hour in hours)
    else:
        left = counts.ever_stored[key]
    if counts.held(key) <= left:
        return []
    rollup = counts.rollups[key]
    kept = Period(*key, rolled=period.rolled or rollup.version, groupings=frozenset({KEPT, *rollup.counts}))
    return [kept] if day.damage else [kept, Period(DAY_MS, day.start_ms, damage=Damage.FOUND)]


def _without_surplus(counts: _Counts) -> Counter[Key]:
    """The raw counts, less the late rows by which a kept period has outgrown its rollup."""
    raw = counts.raw.copy()
    for key in sorted(key for key, period in counts.ledger.items() if KEPT in period.groupings):
        surplus = max(0, raw[key] - counts.held(key))
        raw.subtract(
            {_containing(tier_ms, key): surplus for tier_ms in (HOUR_MS, DAY_MS) if tier_ms > key[0]}
        )
    return raw


def _containing(tier_ms: int, key: Key) -> Key:
    return tier_ms, key[1] - key[1] % tier_ms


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
    if NARROWED in day.groupings:
        return False
    hours = [rollups.get((HOUR_MS, ms), _Rollup()) for ms in range(day.start_ms, day.end_ms, HOUR_MS)]
    whole = rollups.get((DAY_MS, day.start_ms), _Rollup())
    totals = {whole.counts.get(name, 0) for name in day.groupings & counted}
    totals.add(sum(max(hour.counts.values(), default=0) for hour in hours))
    return len(totals) > 1 or (lost and totals == {0})


def _read_counts(store: Store, dataset: Dataset, start_ms: int, end_ms: int, now_ms: int) -> _Counts:
    minutes_since_ms = (now_ms - MINUTES_KEPT_MS) // HOUR_MS * HOUR_MS + HOUR_MS
    ledger = {
        (p.tier_ms, p.start_ms): p for p in read_periods(store, start_ms, end_ms, ledger=dataset.ledger)
    }
    # Before the raw rows, or a rollup that is made in between would seem to hold more than they do.
    rollups = _rollups(store, dataset, start_ms, end_ms)
    in_minutes = f"ms >= {minutes_since_ms} AND straggler = 0" if MINUTE_MS in dataset.tiers_ms else "false"
    rows = store.query(
        f"""WITH toUnixTimestamp64Milli(time) AS ms
        SELECT {in_minutes} AS by_minute, ms - ms % if(by_minute, {MINUTE_MS}, {HOUR_MS}) AS start_ms,
            countIf(retracted = 0), count()
        FROM {dataset.table} FINAL WHERE {between(start_ms, end_ms)} GROUP BY by_minute, start_ms""",
        in_background=True,
    )
    counts = _Counts(ledger, Counter(), Counter(), rollups, minutes_since_ms)
    for by_minute, time_ms, standing, ever_stored in rows:
        for tier_ms in (DAY_MS, HOUR_MS, MINUTE_MS) if by_minute else (DAY_MS, HOUR_MS):
            counts.raw[tier_ms, time_ms - time_ms % tier_ms] += standing
            counts.ever_stored[tier_ms, time_ms - time_ms % tier_ms] += ever_stored
    return counts


def _rollups(store: Store, dataset: Dataset, start_ms: int, end_ms: int) -> dict[Key, _Rollup]:
    """Of the periods that lie wholly in the range."""
    layout = LAYOUTS[dataset]
    count = "sumIf(events, part = 'total')" if "events" in layout.written else "sum(arraySum(counts))"
    rows = store.query(
        f"SELECT tier, start, version, {layout.grouping_column}, {count} FROM {dataset.rollups} FINAL "
        f"WHERE start >= {start_ms // 1000} AND start + tier <= {end_ms // 1000} "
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
