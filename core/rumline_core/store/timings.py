"""Storing timings. Of an id the first copy is kept, whether a browser or the shipper sent it twice."""

from rumline_core.clock import MINUTE_MS
from rumline_core.model.datasets import TIMINGS
from rumline_core.store.batch import ATTRIBUTION, TARGET_COLUMNS, Batch
from rumline_core.store.periods import LATE_AGE_MS, Arrival

REPEAT_WINDOW_MS = 10 * MINUTE_MS

ITEM = f"""Tuple(
    id String, kind Enum8('transition' = 1, 'load' = 2, 'restore' = 3, 'interaction' = 4), name String,
    age_ms Int64, total_ms UInt32, outcome Enum8('ok' = 1, 'error' = 2, 'timeout' = 3, 'aborted' = 4),
    stages Map(String, UInt32), network Map(String, UInt32), trace String, {ATTRIBUTION},
    ending String, navigation String, cache String,
    document Tuple(target String, ms UInt32, server_timing Map(String, UInt32)))"""
# An event with no id of its own is known by its place in the spool, so a replay is recognised too.
COLUMNS = f"""
    received AS received_ms, item.age_ms > {LATE_AGE_MS} AS straggler,
    if(item.id = '', sipHash64(serial, place), sipHash64(app, item.id)) AS id,
    item.kind AS kind, item.total_ms AS total_ms, item.outcome AS outcome, unhex(item.trace) AS trace,
    mapKeys(item.stages) AS stage_names, mapValues(item.stages) AS stage_ms,
    mapKeys(item.network) AS network_names, mapValues(item.network) AS network_ms,
    item.ending AS end, item.document.target AS document, item.document.ms AS document_ms,
    mapKeys(item.document.server_timing) AS server_timing_names,
    mapValues(item.document.server_timing) AS server_timing_ms"""
_STORED = f"""app, straggler, time, id, {", ".join(TIMINGS.dimensions)}, outcome, total_ms,
    stage_names, stage_ms, network_names, network_ms, visit, visitor, tags, trace,
    {", ".join(TARGET_COLUMNS)}, document, document_ms, server_timing_names, server_timing_ms"""

_SINCE_MS = f"{{first_received_ms:Int64}} - {REPEAT_WINDOW_MS}"
# The stored rows that could be copies of the batch's events. Later ones are few, unless the clock was ahead.
_WITH_COPIES = f"""WITH copies AS (
    SELECT app, id, time, straggler FROM events
    WHERE app IN {{apps:Array(String)}}
        AND time >= fromUnixTimestamp64Milli(
            least({{first_ms:Int64}}, {_SINCE_MS} - {{max_age_ms:Int64}}))
        AND (straggler = 1 OR time >= fromUnixTimestamp64Milli({_SINCE_MS} - {LATE_AGE_MS}))
        AND id GLOBAL IN (SELECT id FROM batch))"""
_NEW = f"""{_WITH_COPIES}
SELECT * FROM batch
WHERE id GLOBAL NOT IN (SELECT id FROM copies) AND toDate(time) NOT IN {{closed_days:Array(UInt16)}}
LIMIT 1 BY id"""
_LATER_COPIES = f"""{_WITH_COPIES}
SELECT app, id, time_ms, straggler FROM (
    SELECT DISTINCT app, id, toUnixTimestamp64Milli(time) AS time_ms, straggler FROM copies
) ORDER BY time_ms, straggler LIMIT 1, 1000 BY id"""
_RETRACTION = {
    "app": "String",
    "id": "UInt64",
    "time": "DateTime64(3, 'UTC')",
    "straggler": "UInt8",
    "retracted": "UInt8",
}


def write(batch: Batch) -> list[Arrival]:
    """Returns the rows that changed besides the batch's own."""
    batch.insert("events", _STORED, _NEW)
    # Two collectors can each insert a copy before either sees the other's. The last to finish sees both.
    copies = batch.query(_LATER_COPIES) if batch.store.shared else []
    if copies:
        batch.store.insert("events", _RETRACTION, [(*copy, 1) for copy in copies])
    return [(time_ms, bool(late)) for _, _, time_ms, late in copies]
