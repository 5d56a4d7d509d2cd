"""Dropping what has passed retention, a whole partition at a time.

A day's raw events go in two steps, a call apart. First it is closed to new events. Then, once its rollups
have every event, it is marked as expired and dropped. Until then nothing is dropped, however old.
"""

from datetime import UTC, datetime

from rumline_core.clock import DAY_MS, HOUR_MS, MINUTE_MS
from rumline_core.settings import Settings
from rumline_core.store import Store
from rumline_core.store.periods import MINUTES_KEPT_MS, Period, read_periods, write_periods


def apply_retention(store: Store, settings: Settings, now_ms: int) -> None:
    _expire_raw_events(store, now_ms - settings.raw_days * DAY_MS)
    today = _date(now_ms)
    year, month = divmod(today.year * 12 + today.month - 1 - settings.rollup_months, 12)
    first_month = year * 100 + month + 1
    # The margin is for statements that were planned a moment ago.
    first_day_of_minutes = day_partition(now_ms - MINUTES_KEPT_MS - HOUR_MS)
    months_dropped = False
    for (partition,) in store.query("SELECT DISTINCT _partition_id FROM rollups"):
        tier_s, date = map(int, partition.split("-"))
        if date < (first_day_of_minutes if tier_s * 1000 == MINUTE_MS else first_month):
            _drop(store, "rollups", partition)
            months_dropped |= tier_s * 1000 != MINUTE_MS
    if months_dropped:
        cutoff_ms = int(datetime(year, month + 1, 1, tzinfo=UTC).timestamp()) * 1000
        store.execute(f"ALTER TABLE {store.local_table('releases')} DELETE WHERE last_ms < {cutoff_ms}")


def day_partition(time_ms: int) -> int:
    return int(f"{_date(time_ms):%Y%m%d}")


def _expire_raw_events(store: Store, cutoff_ms: int) -> None:
    ledger = [period for period in read_periods(store, 0, cutoff_ms) if period.tier_ms != MINUTE_MS]
    days = [period for period in ledger if period.tier_ms == DAY_MS and period.end_ms <= cutoff_ms]
    expired = {day_partition(day.start_ms) for day in days if day.expired}
    for day in days:
        if not day.closed:
            write_periods(store, [Period(DAY_MS, day.start_ms, closed=True)])
        elif not day.expired:
            within = [period for period in ledger if day.start_ms <= period.start_ms < day.end_ms]
            if all(period.current for period in within):
                write_periods(
                    store, (Period(p.tier_ms, p.start_ms, closed=True, expired=True) for p in within)
                )
                expired.add(day_partition(day.start_ms))
    if expired:
        old = f"SELECT DISTINCT _partition_id FROM events WHERE toYYYYMMDD(time) <= {max(expired)}"
        for (partition,) in store.query(old):
            if int(partition) in expired:
                _drop(store, "events", partition)


def _drop(store: Store, table: str, partition_id: str) -> None:
    store.execute(f"ALTER TABLE {store.local_table(table)} DROP PARTITION ID '{partition_id}'")


def _date(time_ms: int) -> datetime:
    return datetime.fromtimestamp(max(0, time_ms) // 1000, UTC)
