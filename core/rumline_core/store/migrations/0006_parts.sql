-- Parts of page views from Faro and OpenTelemetry, where every collector can find them. fields is JSON.
-- They are needed for a day at most, and hold no figure, so here a TTL can lose nothing that is stored.
-- shard by: key
CREATE TABLE IF NOT EXISTS page_view_parts
(
    key UInt64,
    kind LowCardinality(String),
    received_ms Int64 CODEC(ZSTD(1)),
    lasting UInt8 CODEC(ZSTD(1)),
    fields String CODEC(ZSTD(1)),
    stored DateTime('UTC') DEFAULT now() CODEC(ZSTD(1))
)
ENGINE = MergeTree()
PARTITION BY toDate(stored)
ORDER BY key
TTL stored + INTERVAL 1 DAY
SETTINGS index_granularity = 256, ttl_only_drop_parts = 1, fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;
