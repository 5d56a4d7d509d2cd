"""Storing vitals. Of an id the last value is kept, under the time and labels of its first report.

Reports are logged first, and each of their ids is then settled from the log. The outcome depends only on
which reports there are, so neither their order of arrival nor a replay changes it. Of two collectors that
ship reports of one id at once, the last to log sees both.
"""

from rumline_core.clock import DAY_MS
from rumline_core.model.datasets import WEB_VITALS
from rumline_core.store.batch import ATTRIBUTION, TARGET_COLUMNS, Batch
from rumline_core.store.periods import Arrival

# A tab reports CLS and INP again each time it is hidden, for as long as it lives.
UPDATE_WINDOW_MS = DAY_MS

ITEM = f"""Tuple(
    id String, metric String, name String, age_ms Int64, millionths UInt32, {ATTRIBUTION},
    phases Map(String, UInt32), navigation String, cache String)"""
COLUMNS = """
    intDiv(received, 1000000) AS received_ms, false AS straggler,
    toUInt64(received - item.age_ms * 1000000 + place) AS sequence,
    if(item.id = '', sipHash64(serial, place), sipHash64(app, item.metric, item.id)) AS id,
    item.metric AS metric, item.millionths AS millionths,
    mapKeys(item.phases) AS phase_names, mapValues(item.phases) AS phase_ms"""
_LABELS = ("metric", *WEB_VITALS.dimensions, "visit", "visitor", "tags")
_VALUES = ("millionths", "phase_names", "phase_ms", *TARGET_COLUMNS)
_STORED = f"app, time, id, {', '.join(_LABELS + _VALUES)}"

_HIGHEST_VERSION = 2**64 - 1
_DAY_IS_OPEN = "toDate(time) NOT IN {closed_days:Array(UInt16)}"
_WITH_REPORTS = f"""WITH reports AS (
    SELECT sequence, {_STORED} FROM vital_reports
    WHERE id GLOBAL IN (SELECT id FROM batch)
        AND time >= fromUnixTimestamp64Milli({{first_ms:Int64}} - {UPDATE_WINDOW_MS}))"""
# The time of every later report is retracted, since a row may stand there from when it was the first known.
_SETTLED = f"""{_WITH_REPORTS}, by_id AS (
    SELECT app, id, groupUniqArray(time) AS times, max(sequence) AS last_sequence,
        {"".join(f"argMin({label}, sequence) AS first_{label}, " for label in _LABELS)}
        {", ".join(f"argMax({value}, (sequence, millionths)) AS last_{value}" for value in _VALUES)}
    FROM reports GROUP BY app, id)
SELECT app, id, time, time > arrayMin(times) AS retracted,
    if(retracted, {_HIGHEST_VERSION}, last_sequence) AS version,
    {", ".join(f"first_{label} AS {label}" for label in _LABELS)},
    {", ".join(f"last_{value} AS {value}" for value in _VALUES)}
FROM by_id ARRAY JOIN times AS time WHERE {_DAY_IS_OPEN}"""
_HOURS = f"""{_WITH_REPORTS}
SELECT DISTINCT toInt64(toStartOfHour(time)) * 1000 FROM reports WHERE {_DAY_IS_OPEN}"""


def write(batch: Batch) -> list[Arrival]:
    """Returns the rows that changed besides the batch's own."""
    batch.insert("vital_reports", f"sequence, {_STORED}", f"SELECT * FROM batch WHERE {_DAY_IS_OPEN}")
    batch.insert("vitals", f"version, retracted, {_STORED}", _SETTLED)
    return [(hour_ms, False) for (hour_ms,) in batch.query(_HOURS)]
