-- The patterns that collectors have learnt. A row with kept_from is a page that keeps its name although that
-- pattern matches it.
-- shard by: cityHash64(app)
CREATE TABLE IF NOT EXISTS learnt_routes
(
    app String,
    route String,
    kept_from String
)
ENGINE = ReplacingMergeTree()
ORDER BY (app, route)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;

-- The paths that collectors have seen lately, as a short hash of each segment. They hold no figure, so here a
-- TTL can lose nothing.
-- shard by: cityHash64(app)
CREATE TABLE IF NOT EXISTS seen_paths
(
    app String,
    segments Array(UInt32),
    seen DateTime('UTC') DEFAULT now()
)
ENGINE = ReplacingMergeTree(seen)
ORDER BY (app, segments)
TTL seen + INTERVAL 30 DAY
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;
