"""Storing spooled measurements of either dataset, in a way that can be cut off anywhere and run again."""

from typing import NamedTuple

from rumline_core.clock import DAY_MS, LATEST_MS, MINUTE_MS
from rumline_core.model.datasets import TIMINGS, WEB_VITALS, Dataset
from rumline_core.store import timings, vitals
from rumline_core.store.batch import open_batch
from rumline_core.store.periods import read_periods, record_arrivals
from rumline_core.store.releases import record_releases
from rumline_core.store.store import Store

_WRITERS = {TIMINGS: timings, WEB_VITALS: vitals}
_SURVEY = f"""
SELECT app, release, min(time_ms), max(time_ms), min(received_ms), straggler, count()
FROM batch GROUP BY app, release, straggler, intDiv(time_ms, {MINUTE_MS})"""


class Stored(NamedTuple):
    """What became of a batch's measurements."""

    events: int
    expired: int


class _Minute(NamedTuple):
    """The batch's measurements of one release in one minute."""

    app: str
    release: str
    first_ms: int
    last_ms: int
    first_received_ms: int
    late: bool
    events: int


def ingest(
    store: Store, dataset: Dataset, rows: bytes, max_age_ms: int, before_jump_ms: int | None = None
) -> Stored:
    """Store a dataset's spool records, given as one JSON array a line.

    A copy that was stored before the clock jumped is found too, if `before_jump_ms` says what the time was.
    """
    writer = _WRITERS[dataset]
    with open_batch(store, rows, writer.ITEM, writer.COLUMNS) as batch:
        minutes = [_Minute(*row) for row in batch.query(_SURVEY)]
        if not minutes:
            return Stored(0, 0)
        received_ms = min(minute.first_received_ms for minute in minutes)
        received_ms = min(received_ms, before_jump_ms or received_ms)
        first_ms = min(received_ms, *(minute.first_ms for minute in minutes))
        closed_days = _closed_days(store, dataset, first_ms - vitals.UPDATE_WINDOW_MS)
        batch.parameters = {
            "apps": sorted({minute.app for minute in minutes}),
            "first_ms": first_ms,
            "first_received_ms": received_ms,
            "max_age_ms": max_age_ms,
            "closed_days": closed_days,
        }
        changed = writer.write(batch)
    kept = [minute for minute in minutes if minute.first_ms // DAY_MS not in closed_days]
    record_releases(store, dataset, [(m.app, m.release, m.first_ms, m.last_ms) for m in kept])
    record_arrivals(store, [*((minute.first_ms, minute.late) for minute in kept), *changed], dataset)
    events = sum(minute.events for minute in kept)
    return Stored(events, sum(minute.events for minute in minutes) - events)


def _closed_days(store: Store, dataset: Dataset, since_ms: int) -> list[int]:
    """Rollups are recomputed from raw rows, so a day whose raw rows are going can take no more."""
    periods = read_periods(store, since_ms, LATEST_MS, ledger=dataset.ledger)
    return [period.start_ms // DAY_MS for period in periods if period.closed and period.tier_ms == DAY_MS]
