-- What CI tools pushed, as JSON. id is a hash of result, so a result pushed twice collapses into one row,
-- which keeps its first time.
-- shard by: cityHash64(id)
CREATE TABLE IF NOT EXISTS ci_results
(
    app String,
    tool LowCardinality(String),
    suite String,
    pull_request UInt8,
    id String,
    received_ms SimpleAggregateFunction(min, Int64),
    result SimpleAggregateFunction(any, String) CODEC(ZSTD(1))
)
ENGINE = AggregatingMergeTree()
ORDER BY (app, tool, suite, pull_request, id)
TTL toDateTime(intDiv(received_ms, 1000), 'UTC') + INTERVAL 400 DAY
SETTINGS index_granularity = 128, fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;
