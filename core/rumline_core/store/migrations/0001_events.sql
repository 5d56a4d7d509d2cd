-- One row an event. A row written twice collapses by its key, and a row with retracted = 1 replaces it.
-- shard by: id
CREATE TABLE IF NOT EXISTS events
(
    app LowCardinality(String),
    straggler UInt8 CODEC(ZSTD(1)),
    time DateTime64(3, 'UTC') CODEC(Delta(8), ZSTD(1)),
    id UInt64 CODEC(NONE),
    retracted UInt8 CODEC(ZSTD(1)),
    kind Enum8('transition' = 1, 'load' = 2, 'restore' = 3) CODEC(ZSTD(1)),
    name LowCardinality(String) CODEC(ZSTD(1)),
    release LowCardinality(String) CODEC(ZSTD(1)),
    browser LowCardinality(String) CODEC(ZSTD(1)),
    device LowCardinality(String) CODEC(ZSTD(1)),
    country LowCardinality(String) CODEC(ZSTD(1)),
    outcome Enum8('ok' = 1, 'error' = 2, 'timeout' = 3, 'aborted' = 4) CODEC(ZSTD(1)),
    total_ms UInt32 CODEC(T64, ZSTD(1)),
    stage_names Array(LowCardinality(String)) CODEC(ZSTD(1)),
    stage_ms Array(UInt32) CODEC(T64, ZSTD(1)),
    network_names Array(LowCardinality(String)) CODEC(ZSTD(1)),
    network_ms Array(UInt32) CODEC(T64, ZSTD(1))
)
ENGINE = ReplacingMergeTree(retracted)
PARTITION BY toYYYYMMDD(time)
PRIMARY KEY (app, straggler, time)
ORDER BY (app, straggler, time, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;

-- Histograms for each minute, hour and day; tier is the period's length and start its Unix time, in seconds.
-- dimension is empty, or names the one audience (browser, device, country) by which the row is split.
-- label is the outcome of a total, or the name of a stage or network phase.
-- shard by: cityHash64(app, name)
CREATE TABLE IF NOT EXISTS rollups
(
    tier UInt32 CODEC(ZSTD(1)),
    dimension LowCardinality(String),
    app LowCardinality(String),
    start UInt32 CODEC(ZSTD(1)),
    kind LowCardinality(String) CODEC(ZSTD(1)),
    name LowCardinality(String) CODEC(ZSTD(1)),
    release LowCardinality(String) CODEC(ZSTD(1)),
    audience LowCardinality(String) CODEC(ZSTD(1)),
    part Enum8('total' = 1, 'stage' = 2, 'network' = 3) CODEC(ZSTD(1)),
    label LowCardinality(String) CODEC(ZSTD(1)),
    events UInt64 CODEC(T64, ZSTD(1)),
    sum_ms UInt64 CODEC(T64, ZSTD(1)),
    buckets Array(UInt32) CODEC(Delta(4), ZSTD(1)),
    counts Array(UInt64) CODEC(T64, ZSTD(1)),
    version UInt64 CODEC(ZSTD(1))
)
ENGINE = ReplacingMergeTree(version)
PARTITION BY (tier, if(tier = 60, toYYYYMMDD(toDateTime(start, 'UTC')), toYYYYMM(toDateTime(start, 'UTC'))))
PRIMARY KEY (tier, dimension, app, start)
ORDER BY (tier, dimension, app, start, kind, name, release, audience, part, label)
SETTINGS index_granularity = 512, merge_max_block_size = 1024, fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;

-- A period's rollup is current while rolled, the number of arrivals it has seen, equals arrivals.
-- nonce makes each insert distinct, since replicated tables drop a block that they have seen before.
-- A day stays on one shard, so that the arrivals of its minutes, its hours and itself appear at once.
-- shard by: intDiv(start, 86400)
CREATE TABLE IF NOT EXISTS periods
(
    tier UInt32,
    start UInt32,
    arrivals SimpleAggregateFunction(sum, UInt64),
    rolled SimpleAggregateFunction(max, UInt64),
    closed SimpleAggregateFunction(max, UInt8),
    expired SimpleAggregateFunction(max, UInt8),
    nonce SimpleAggregateFunction(max, UInt32)
)
ENGINE = AggregatingMergeTree()
ORDER BY (tier, start)
TTL toDateTime(start, 'UTC') + INTERVAL 3 DAY DELETE WHERE tier = 60
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;

-- When each release was first and last heard of, so that nobody scans the events to find out.
-- shard by: cityHash64(app)
CREATE TABLE IF NOT EXISTS releases
(
    app String,
    release String,
    first_ms SimpleAggregateFunction(min, Int64),
    last_ms SimpleAggregateFunction(max, Int64)
)
ENGINE = AggregatingMergeTree()
ORDER BY (app, release)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;

-- The latest health report, as JSON, of each collector that writes to a server.
-- shard by: cityHash64(collector)
CREATE TABLE IF NOT EXISTS collectors
(
    collector String,
    reported_ms UInt64,
    health String
)
ENGINE = ReplacingMergeTree(reported_ms)
ORDER BY collector
TTL toDateTime(intDiv(reported_ms, 1000), 'UTC') + INTERVAL 1 DAY
SETTINGS old_parts_lifetime = 30;
