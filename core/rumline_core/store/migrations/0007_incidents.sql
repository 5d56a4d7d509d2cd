-- Each incident as JSON. version counts its changes, so that no clock decides which row is the latest.
-- shard by: cityHash64(id)
CREATE TABLE IF NOT EXISTS incidents
(
    app String,
    id String,
    version UInt64,
    started_ms Int64,
    resolved_ms Nullable(Int64),
    incident String CODEC(ZSTD(1))
)
ENGINE = ReplacingMergeTree(version)
ORDER BY (app, id)
SETTINGS index_granularity = 128, fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;

-- The messages that have been delivered. destination is a hash, since its URL is a secret.
-- shard by: cityHash64(incident)
CREATE TABLE IF NOT EXISTS notifications
(
    incident String,
    status LowCardinality(String),
    destination String
)
ENGINE = ReplacingMergeTree()
ORDER BY (incident, status, destination)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;

-- The heartbeats of the aggregators that share a server, by its clock. The one that has run longest watches.
-- shard by: cityHash64(watcher)
CREATE TABLE IF NOT EXISTS watchers
(
    watcher String,
    first_ms SimpleAggregateFunction(min, Int64),
    last_ms SimpleAggregateFunction(max, Int64),
    stopped SimpleAggregateFunction(max, UInt8)
)
ENGINE = AggregatingMergeTree()
ORDER BY watcher
SETTINGS old_parts_lifetime = 30;
