"""Dropping what has passed retention, a whole partition at a time.

A day's raw events go in two steps, a call apart. First it is closed to new events. Then, once its rollups
have every event, it is marked as expired and dropped. Until then nothing is dropped, however old.
"""

import time
from datetime import UTC, datetime

from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from rumline_core.clock_watch import ClockWatch
from rumline_core.model.datasets import TIMINGS, WEB_VITALS, Dataset
from rumline_core.settings import Settings
from rumline_core.store import Store
from rumline_core.store.periods import MINUTES_KEPT_MS, Period, read_periods, write_periods
from rumline_core.store.visitor_keys import destroy_keys, read_keys

# By ledger.
_RAW_TABLES = {
    TIMINGS.ledger: ("events", TIMINGS.sample),
    WEB_VITALS.ledger: ("vitals", "vital_reports", WEB_VITALS.sample),
}

CI_RESULTS_KEPT_MS = 400 * DAY_MS

INTERVAL_S = 600
# Between closing a day and dropping it, a batch that saw it open must have been stored.
# A batch for a server can be held up for minutes.
EMBEDDED_STEP_S = 10


class Retention:
    def __init__(self, store: Store, settings: Settings, clock: ClockWatch) -> None:
        self._store = store
        self._settings = settings
        self._clock = clock
        self._due_s = time.monotonic()

    def step(self) -> None:
        if time.monotonic() < self._due_s or not self._clock.resumed:
            return
        finished = False
        try:
            finished = apply_retention(self._store, self._settings, self._clock.passed_ms())
        finally:
            self._due_s = time.monotonic() + (
                INTERVAL_S if finished or self._store.shared else EMBEDDED_STEP_S
            )


def apply_retention(store: Store, settings: Settings, now_ms: int) -> bool:
    """Say whether all that has passed retention is gone."""
    oldest_raw_ms = now_ms - settings.raw_days * DAY_MS
    finished = [_expire_raw_rows(store, ledger, oldest_raw_ms) for ledger in _RAW_TABLES]
    # Queries read a day's rollups in place of its raw events, so the rollups must not go first.
    year, month = divmod(min(_month(now_ms) - settings.rollup_months, _month(oldest_raw_ms)), 12)
    first_month = year * 100 + month + 1
    # The margin is for statements that were planned a moment ago.
    first_day_of_minutes = day_partition(now_ms - MINUTES_KEPT_MS - HOUR_MS)
    months_dropped = False
    for table in ("rollups", "vital_rollups"):
        for (partition,) in store.query(f"SELECT DISTINCT _partition_id FROM {table}"):
            tier_s, date = map(int, partition.split("-"))
            if date < (first_day_of_minutes if tier_s * 1000 == MINUTE_MS else first_month):
                _drop(store, table, partition)
                months_dropped |= tier_s * 1000 != MINUTE_MS
    if months_dropped:
        cutoff_ms = int(datetime(year, month + 1, 1, tzinfo=UTC).timestamp()) * 1000
        _delete(store, "releases", f"last_ms < {cutoff_ms}")
    today_ms = now_ms - now_ms % DAY_MS  # so that there is something to delete only once a day
    _delete(store, TIMINGS.ledger, f"tier = 60 AND start < {(today_ms - DAY_MS) // 1000}")
    _delete(store, "ci_results", f"received_ms < {today_ms - CI_RESULTS_KEPT_MS}")
    # Collectors do this too, but none may be running.
    if store.shared and any(key.day < now_ms // DAY_MS for key in read_keys(store)):
        destroy_keys(store, now_ms)
    return all(finished)


def raw_tables(dataset: Dataset) -> tuple[str, ...]:
    """Those with a row for each measurement or report. The dataset's main table is first."""
    return _RAW_TABLES[dataset.ledger]


def day_partition(time_ms: int) -> int:
    return int(f"{_date(time_ms):%Y%m%d}")


def _expire_raw_rows(store: Store, ledger: str, cutoff_ms: int) -> bool:
    periods = [p for p in read_periods(store, 0, cutoff_ms, ledger=ledger) if p.tier_ms != MINUTE_MS]
    days = [period for period in periods if period.tier_ms == DAY_MS and period.end_ms <= cutoff_ms]
    expired = {day_partition(day.start_ms) for day in days if day.expired}
    for day in days:
        if not day.closed:
            write_periods(store, [Period(DAY_MS, day.start_ms, closed=True)], ledger)
        elif not day.expired:
            within = [period for period in periods if day.start_ms <= period.start_ms < day.end_ms]
            if all(period.current or not period.arrivals for period in within):
                write_periods(
                    store, (Period(p.tier_ms, p.start_ms, closed=True, expired=True) for p in within), ledger
                )
                expired.add(day_partition(day.start_ms))
    for table in _RAW_TABLES[ledger] if expired else ():
        old = f"SELECT DISTINCT _partition_id FROM {table} WHERE toYYYYMMDD(time) <= {max(expired)}"
        for (partition,) in store.query(old):
            if int(partition) in expired:
                _drop(store, table, partition)
    return len(expired) == len(days)


def _delete(store: Store, table: str, condition: str) -> None:
    if store.query(f"SELECT 1 FROM {table} WHERE {condition} LIMIT 1"):
        store.execute(f"ALTER TABLE {store.local_table(table)} DELETE WHERE {condition}")


def _drop(store: Store, table: str, partition_id: str) -> None:
    store.execute(f"ALTER TABLE {store.local_table(table)} DROP PARTITION ID '{partition_id}'")


def _month(time_ms: int) -> int:
    date = _date(time_ms)
    return date.year * 12 + date.month - 1


def _date(time_ms: int) -> datetime:
    return datetime.fromtimestamp(max(0, time_ms) // 1000, UTC)
