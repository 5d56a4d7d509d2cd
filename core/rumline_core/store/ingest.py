"""Storing spooled events, in a way that can be cut off anywhere and run again."""

from dataclasses import dataclass
from typing import Any

from clickhouse_connect.driver import Client

from rumline_core.clock import DAY_MS, MINUTE_MS
from rumline_core.store.periods import STRAGGLER_AGE_MS, read_periods, record_arrivals
from rumline_core.store.store import Store

REPEAT_WINDOW_MS = 10 * MINUTE_MS

# The columns are those of an event record in the spool.
_CREATE_BEACONS = """
CREATE TEMPORARY TABLE beacons (
    app String, release String, browser String, device String, country String,
    received_ms Int64, serial UInt64,
    events Array(Tuple(
        String, Enum8('transition' = 1, 'load' = 2, 'restore' = 3), String, Int64, UInt32,
        Enum8('ok' = 1, 'error' = 2, 'timeout' = 3, 'aborted' = 4), Map(String, UInt32), Map(String, UInt32)))
) ENGINE = Memory
"""
# An event with no id of its own is known by its place in the spool, so a replay is recognised too.
_BATCH = f"""(
    SELECT app, release, browser, device, country, received_ms,
        received_ms - event.4 AS time_ms, event.4 > {STRAGGLER_AGE_MS} AS straggler,
        if(event.1 = '', sipHash64(serial, place), sipHash64(app, event.1)) AS id,
        event.2 AS kind, event.3 AS name, event.5 AS total_ms, event.6 AS outcome,
        event.7 AS stages, event.8 AS network
    FROM beacons ARRAY JOIN events AS event, arrayEnumerate(events) AS place
)"""
# The stored rows that could be copies of the batch's events.
_COPIES = f"""
    FROM events
    WHERE app IN {{apps:Array(String)}} AND time <= fromUnixTimestamp64Milli({{until:Int64}})
        AND time >= fromUnixTimestamp64Milli({{straggler_since:Int64}})
        AND (straggler = 1 OR time >= fromUnixTimestamp64Milli({{since:Int64}}))
        AND id GLOBAL IN (SELECT id FROM {_BATCH})
"""
_INSERT = f"""
INSERT INTO events (app, straggler, time, id, kind, name, release, browser, device, country, outcome,
    total_ms, stage_names, stage_ms, network_names, network_ms)
SELECT app, straggler, fromUnixTimestamp64Milli(time_ms, 'UTC'), id, kind, name, release, browser, device,
    country, outcome, total_ms, mapKeys(stages), mapValues(stages), mapKeys(network), mapValues(network)
FROM {_BATCH}
WHERE id GLOBAL NOT IN (SELECT id {_COPIES})
    AND intDiv(time_ms, {DAY_MS}) NOT IN {{expired_days:Array(Int64)}}
LIMIT 1 BY id
"""
_SURVEY = f"""
SELECT app, release, straggler, min(time_ms), max(time_ms), min(received_ms), max(received_ms), count()
FROM {_BATCH} GROUP BY app, release, straggler, intDiv(time_ms, {MINUTE_MS})
"""
_LATER_COPIES = f"""
SELECT app, id, copy.1, copy.2 FROM (
    SELECT app, id, arraySort(groupUniqArray((toUnixTimestamp64Milli(time), straggler))) AS copies {_COPIES}
    GROUP BY app, id HAVING length(copies) > 1
) ARRAY JOIN arrayPopFront(copies) AS copy
"""
_RETRACTION = {
    "app": "String",
    "id": "UInt64",
    "time": "DateTime64(3, 'UTC')",
    "straggler": "UInt8",
    "retracted": "UInt8",
}
_RELEASE = {"app": "String", "release": "String", "first_ms": "Int64", "last_ms": "Int64"}


@dataclass(frozen=True)
class Stored:
    """What became of a batch's events."""

    events: int
    expired: int


@dataclass(frozen=True)
class _Slice:
    """The batch's events of one release in one minute."""

    app: str
    release: str
    straggler: bool
    first_ms: int
    last_ms: int
    first_received_ms: int
    last_received_ms: int
    events: int


def store_events(store: Store, rows: bytes, oldest_age_ms: int) -> Stored:
    """Store the event records of some segments, given as one JSON array a line.

    An event whose id is in the store already is left out, whether the browser sent it twice or a
    segment is shipped twice.
    """
    with store.session() as client:
        client.command("DROP TEMPORARY TABLE IF EXISTS beacons")
        client.command(_CREATE_BEACONS)
        client.raw_insert("beacons", insert_block=rows, fmt="JSONCompactEachRow")
        batch = [_Slice(*row) for row in client.query(_SURVEY).result_rows]
        if not batch:
            return Stored(0, 0)
        expired_days = _expired_days(store, batch)
        kept = [part for part in batch if part.first_ms // DAY_MS not in expired_days]
        since_ms = min(part.first_received_ms for part in batch) - REPEAT_WINDOW_MS
        nearby = {
            "apps": sorted({part.app for part in batch}),
            "since": since_ms - STRAGGLER_AGE_MS,
            "straggler_since": min(since_ms - oldest_age_ms, *(part.first_ms for part in batch)),
            "until": max(part.last_received_ms for part in batch) + REPEAT_WINDOW_MS,
        }
        # One thread keeps the order of the spool, so that of two copies the first is stored.
        client.command(f"{_INSERT} SETTINGS max_threads = 1", {**nearby, "expired_days": expired_days})
        retracted = _retract_later_copies(store, client, nearby) if store.shared else []
        client.command("DROP TEMPORARY TABLE beacons")
    if kept:
        store.insert("releases", _RELEASE, [(p.app, p.release, p.first_ms, p.last_ms) for p in kept])
    record_arrivals(store, [*((part.first_ms, part.straggler) for part in kept), *retracted])
    events = sum(part.events for part in kept)
    return Stored(events, sum(part.events for part in batch) - events)


def _expired_days(store: Store, batch: list[_Slice]) -> list[int]:
    """Rollups are recomputed from raw rows, so a day whose raw rows are going can take no more."""
    periods = read_periods(store, min(p.first_ms for p in batch), max(p.last_ms for p in batch) + 1)
    return [period.start_ms // DAY_MS for period in periods if period.closed and period.tier_ms == DAY_MS]


def _retract_later_copies(store: Store, client: Client, nearby: dict[str, Any]) -> list[tuple[int, bool]]:
    """Two collectors can each insert a copy before either sees the other's. The last to finish sees both."""
    copies = client.query(_LATER_COPIES, nearby).result_rows
    if copies:
        store.insert("events", _RETRACTION, [(*copy, 1) for copy in copies])
    return [(time_ms, bool(straggler)) for _, _, time_ms, straggler in copies]
