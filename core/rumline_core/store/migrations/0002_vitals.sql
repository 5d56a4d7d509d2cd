-- Every report of a vital, ordered so that the earlier reports of an id are found without a scan.
-- sequence is the Unix time of the report in nanoseconds; millionths are of a second, or of CLS's score.
-- shard by: id
CREATE TABLE IF NOT EXISTS vital_reports
(
    id UInt64 CODEC(NONE),
    sequence UInt64 CODEC(T64, ZSTD(1)),
    time DateTime64(3, 'UTC') CODEC(T64, ZSTD(1)),
    app LowCardinality(String) CODEC(ZSTD(1)),
    metric LowCardinality(String) CODEC(ZSTD(1)),
    name LowCardinality(String) CODEC(ZSTD(1)),
    release LowCardinality(String) CODEC(ZSTD(1)),
    browser LowCardinality(String) CODEC(ZSTD(1)),
    device LowCardinality(String) CODEC(ZSTD(1)),
    country LowCardinality(String) CODEC(ZSTD(1)),
    millionths UInt32 CODEC(T64, ZSTD(1))
)
ENGINE = ReplacingMergeTree()
PARTITION BY toYYYYMMDD(time)
PRIMARY KEY id
ORDER BY (id, sequence)
SETTINGS index_granularity = 256, min_compress_block_size = 2048, fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;

-- One row a vital, with the time and labels of its first report and the value of its last, whose sequence
-- is the version. A row with retracted = 1 has the highest version there is, so it stays.
-- shard by: id
CREATE TABLE IF NOT EXISTS vitals
(
    app LowCardinality(String),
    time DateTime64(3, 'UTC') CODEC(Delta(8), ZSTD(1)),
    id UInt64 CODEC(NONE),
    version UInt64 CODEC(Delta(8), ZSTD(1)),
    retracted UInt8 CODEC(ZSTD(1)),
    metric LowCardinality(String) CODEC(ZSTD(1)),
    name LowCardinality(String) CODEC(ZSTD(1)),
    release LowCardinality(String) CODEC(ZSTD(1)),
    browser LowCardinality(String) CODEC(ZSTD(1)),
    device LowCardinality(String) CODEC(ZSTD(1)),
    country LowCardinality(String) CODEC(ZSTD(1)),
    millionths UInt32 CODEC(T64, ZSTD(1))
)
ENGINE = ReplacingMergeTree(version)
PARTITION BY toYYYYMMDD(time)
PRIMARY KEY (app, time)
ORDER BY (app, time, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;

-- Histograms for each hour and day; tier is the period's length and start its Unix time, in seconds.
-- split is the columns by which the row is split besides device; the others are empty.
-- shard by: cityHash64(app, name)
CREATE TABLE IF NOT EXISTS vital_rollups
(
    tier UInt32 CODEC(ZSTD(1)),
    split LowCardinality(String),
    app LowCardinality(String),
    start UInt32 CODEC(ZSTD(1)),
    metric LowCardinality(String) CODEC(ZSTD(1)),
    name LowCardinality(String) CODEC(ZSTD(1)),
    release LowCardinality(String) CODEC(ZSTD(1)),
    browser LowCardinality(String) CODEC(ZSTD(1)),
    device LowCardinality(String) CODEC(ZSTD(1)),
    country LowCardinality(String) CODEC(ZSTD(1)),
    buckets Array(UInt32) CODEC(Delta(4), ZSTD(1)),
    counts Array(UInt64) CODEC(T64, ZSTD(1)),
    version UInt64 CODEC(ZSTD(1))
)
ENGINE = ReplacingMergeTree(version)
PARTITION BY (tier, toYYYYMM(toDateTime(start, 'UTC')))
PRIMARY KEY (tier, split, app, start)
ORDER BY (tier, split, app, start, metric, name, release, browser, device, country)
SETTINGS index_granularity = 512, merge_max_block_size = 1024, fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;

-- What the table periods is to rollups, this is to vital_rollups.
-- shard by: intDiv(start, 86400)
CREATE TABLE IF NOT EXISTS vital_periods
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
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;
