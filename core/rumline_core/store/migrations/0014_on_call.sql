-- A row is now the state of one message for one recipient, and a later row takes its place. The defaults
-- describe the rows of release 0.1, which recorded a message only once it was delivered.
-- incident holds the id of whatever the message is about: an incident, a broken budget or a digest.
ALTER TABLE notifications
    ADD COLUMN IF NOT EXISTS app String,
    ADD COLUMN IF NOT EXISTS outcome LowCardinality(String) DEFAULT 'sent',
    ADD COLUMN IF NOT EXISTS time_ms Int64,
    ADD COLUMN IF NOT EXISTS revision UInt32,
    ADD COLUMN IF NOT EXISTS label String,
    ADD COLUMN IF NOT EXISTS summary String,
    ADD COLUMN IF NOT EXISTS error String;

-- filters is JSON. A mute that is lifted is written again, with lifted = 1.
-- shard by: cityHash64(id)
CREATE TABLE IF NOT EXISTS mutes
(
    id String,
    app String,
    incident String,
    filters String,
    created_ms Int64,
    until_ms Int64,
    author String,
    reason String,
    lifted UInt8
)
ENGINE = ReplacingMergeTree(lifted)
ORDER BY id
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;

-- The first of an incident counts.
-- shard by: cityHash64(incident)
CREATE TABLE IF NOT EXISTS acknowledgements
(
    incident String,
    app String,
    time_ms Int64,
    author String
)
ENGINE = ReplacingMergeTree()
ORDER BY (incident, time_ms)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;

-- Each time that a budget was found met or broken, as JSON. number counts a budget's changes, so two
-- processes that see the same change write the same row.
-- shard by: cityHash64(budget)
CREATE TABLE IF NOT EXISTS budget_changes
(
    app String,
    budget String,
    number UInt32,
    time_ms Int64,
    change String CODEC(ZSTD(1))
)
ENGINE = ReplacingMergeTree()
ORDER BY (app, budget, number)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;
