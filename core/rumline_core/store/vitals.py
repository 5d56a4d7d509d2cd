"""Storing spooled vitals, in a way that can be cut off anywhere and run again.

Reports are logged first, and each of their ids is then settled from the log. The outcome depends only on
which reports there are, so neither their order of arrival nor a replay changes it. Of two collectors that
ship reports of one id at once, the last to log sees both.
"""

from rumline_core.clock import DAY_MS, HOUR_MS
from rumline_core.store.ingest import Stored
from rumline_core.store.periods import VITAL_LEDGER, Period, read_periods, write_periods
from rumline_core.store.store import Store

# A tab reports CLS and INP again each time it is hidden, for as long as it lives.
UPDATE_WINDOW_MS = DAY_MS
VITAL_TIERS_MS = (DAY_MS, HOUR_MS)

_LABELS = "metric, name, release, browser, device, country"
_HIGHEST_VERSION = 2**64 - 1

# The columns are those of a vitals record in the spool.
_CREATE_BEACONS = """
CREATE TEMPORARY TABLE vital_beacons (
    app String, release String, browser String, device String, country String,
    received_ns Int64, serial UInt64, vitals Array(Tuple(String, String, String, Int64, UInt32))
) ENGINE = Memory
"""
_BATCH = """(
    SELECT app, release, browser, device, country, vital.2 AS metric, vital.3 AS name, vital.5 AS millionths,
        intDiv(received_ns, 1000000) - vital.4 AS time_ms,
        toUInt64(received_ns - vital.4 * 1000000 + place) AS sequence,
        if(vital.1 = '', sipHash64(serial, place), sipHash64(app, metric, vital.1)) AS id
    FROM vital_beacons ARRAY JOIN vitals AS vital, arrayEnumerate(vitals) AS place
)"""
_SURVEY = f"""
SELECT app, release, min(time_ms), max(time_ms), count() FROM {_BATCH}
GROUP BY app, release, intDiv(time_ms, {DAY_MS})
"""
_DAY_IS_OPEN = f"intDiv(time_ms, {DAY_MS}) NOT IN {{closed_days:Array(Int64)}}"
_LOG = f"""
INSERT INTO vital_reports (id, sequence, time, app, {_LABELS}, millionths)
SELECT id, sequence, fromUnixTimestamp64Milli(time_ms, 'UTC'), app, {_LABELS}, millionths
FROM {_BATCH} WHERE {_DAY_IS_OPEN}
"""
_FIND_REPORTS = f"""
CREATE TEMPORARY TABLE reports ENGINE = Memory AS
SELECT id, sequence, toUnixTimestamp64Milli(time) AS time_ms, app, {_LABELS}, millionths FROM vital_reports
WHERE id GLOBAL IN (SELECT id FROM {_BATCH})
    AND time >= fromUnixTimestamp64Milli({{since:Int64}})
    AND time <= fromUnixTimestamp64Milli({{until:Int64}})
"""
# The time of every later report is retracted, since a row may stand there from when it was the first known.
_SETTLE = f"""
INSERT INTO vitals (app, time, id, version, retracted, {_LABELS}, millionths)
SELECT app, fromUnixTimestamp64Milli(time_ms, 'UTC'), id,
    if(time_ms > first_ms, {_HIGHEST_VERSION}, last_sequence), time_ms > first_ms,
    labels.1, labels.2, labels.3, labels.4, labels.5, labels.6, last_millionths
FROM (
    SELECT app, id, groupUniqArray(time_ms) AS times_ms, min(time_ms) AS first_ms,
        max(sequence) AS last_sequence, argMin(({_LABELS}), sequence) AS labels,
        argMax(millionths, (sequence, millionths)) AS last_millionths
    FROM reports GROUP BY app, id
) ARRAY JOIN times_ms AS time_ms
WHERE {_DAY_IS_OPEN}
"""
_HOURS = f"SELECT DISTINCT time_ms - time_ms % {HOUR_MS} FROM reports WHERE {_DAY_IS_OPEN}"
_RELEASE = {"app": "String", "release": "String", "first_ms": "Int64", "last_ms": "Int64"}


def store_vitals(store: Store, rows: bytes) -> Stored:
    """Store the vitals records of some segments, given as one JSON array a line."""
    with store.session() as client:
        client.command("DROP TEMPORARY TABLE IF EXISTS vital_beacons, reports")
        client.command(_CREATE_BEACONS)
        client.raw_insert("vital_beacons", insert_block=rows, fmt="JSONCompactEachRow")
        survey = client.query(_SURVEY).result_rows  # never empty: a record holds a vital at least
        since_ms = min(first_ms for _, _, first_ms, _, _ in survey) - UPDATE_WINDOW_MS
        until_ms = max(last_ms for _, _, _, last_ms, _ in survey) + UPDATE_WINDOW_MS
        closed_days = _closed_days(store, since_ms, until_ms)
        nearby = {"since": since_ms, "until": until_ms, "closed_days": closed_days}
        client.command(_LOG, nearby)
        client.command(_FIND_REPORTS, nearby)
        client.command(_SETTLE, nearby)
        hours_ms = [row[0] for row in client.query(_HOURS, nearby).result_rows]
        client.command("DROP TEMPORARY TABLE vital_beacons, reports")
    kept = [row for row in survey if row[2] // DAY_MS not in closed_days]
    if kept:
        store.insert("releases", _RELEASE, [row[:4] for row in kept])
    touched = {(tier_ms, hour_ms - hour_ms % tier_ms) for hour_ms in hours_ms for tier_ms in VITAL_TIERS_MS}
    write_periods(store, (Period(*period, arrivals=1) for period in touched), VITAL_LEDGER)
    stored = sum(row[4] for row in kept)
    return Stored(stored, sum(row[4] for row in survey) - stored)


def _closed_days(store: Store, since_ms: int, until_ms: int) -> list[int]:
    periods = read_periods(store, since_ms, until_ms + 1, ledger=VITAL_LEDGER)
    return [period.start_ms // DAY_MS for period in periods if period.closed and period.tier_ms == DAY_MS]
