-- The deletions and renamings that have begun and not ended. plan is JSON.
-- shard by: cityHash64(id)
CREATE TABLE IF NOT EXISTS deletions
(
    id String,
    stage UInt8,
    plan String
)
ENGINE = ReplacingMergeTree(stage)
ORDER BY id
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;

-- So that an app's parts can be deleted. Those from before have none, and are gone within two days.
ALTER TABLE page_view_parts
    ADD COLUMN IF NOT EXISTS app LowCardinality(String) CODEC(ZSTD(1));
