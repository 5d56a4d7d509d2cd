-- groupings names what a period's rollup holds. One that is not named is unknown, which is not the same as
-- no events. The default is what every rollup held before the column existed.
ALTER TABLE periods
    ADD COLUMN IF NOT EXISTS groupings SimpleAggregateFunction(groupUniqArrayArray, Array(String)) DEFAULT ['', 'browser', 'device', 'country'];

ALTER TABLE vital_periods
    ADD COLUMN IF NOT EXISTS groupings SimpleAggregateFunction(groupUniqArrayArray, Array(String)) DEFAULT ['page', 'browser', 'country'];

-- As in rollups, audience is the value of the dimension that split names, if that has no column of its own.
ALTER TABLE vital_rollups
    ADD COLUMN IF NOT EXISTS audience LowCardinality(String) CODEC(ZSTD(1)),
    MODIFY ORDER BY (tier, split, app, start, metric, name, release, browser, device, country, audience);

-- The rows with the lowest 32nd part of the ids, copied when their hour is rolled up. An id is a hash, so
-- the ids below any number are a random sample, and the key finds them. A column that is added to a raw table
-- must be added to its sample too.
-- shard by: id
CREATE TABLE IF NOT EXISTS events_sample AS events
ENGINE = ReplacingMergeTree(retracted)
PARTITION BY toYYYYMMDD(time)
PRIMARY KEY (app, toStartOfHour(time), id)
ORDER BY (app, toStartOfHour(time), id, time, straggler)
SETTINGS index_granularity = 1024, fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;

-- shard by: id
CREATE TABLE IF NOT EXISTS vitals_sample AS vitals
ENGINE = ReplacingMergeTree(version)
PARTITION BY toYYYYMMDD(time)
PRIMARY KEY (app, toStartOfHour(time), id)
ORDER BY (app, toStartOfHour(time), id, time)
SETTINGS index_granularity = 1024, fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 30;
