-- The time that Rumline trusts; see clock_watch.py. It is one row, under the key 0.
-- shard by: key
CREATE TABLE IF NOT EXISTS clock
(
    key UInt8,
    version UInt64,
    trusted_ms Int64,
    offset_ms Int64,
    held_ms Int64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY key
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;

-- A TTL deletes by the system clock, right or wrong. Retention deletes these rows by the trusted time.
ALTER TABLE ci_results REMOVE TTL;

ALTER TABLE periods REMOVE TTL;

-- damage is set on a day that has lost rows: 1 when that is found, 2 when somebody has been told.
ALTER TABLE periods
    ADD COLUMN IF NOT EXISTS damage SimpleAggregateFunction(max, UInt8);

ALTER TABLE vital_periods
    ADD COLUMN IF NOT EXISTS damage SimpleAggregateFunction(max, UInt8);

-- last_ms counts vitals too, which can go on arriving when timings have stopped.
ALTER TABLE releases
    ADD COLUMN IF NOT EXISTS last_timing_ms SimpleAggregateFunction(max, Int64);
