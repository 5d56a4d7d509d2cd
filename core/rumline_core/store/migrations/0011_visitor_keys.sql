-- The keys of visitors that collectors have offered for today and tomorrow. With this engine and setting the
-- rows are in no file and no backup, and a deletion takes effect at once.
-- shard by: day
CREATE TABLE IF NOT EXISTS visitor_keys
(
    day UInt32,
    created_ms Int64,
    secret String
)
ENGINE = Join(ANY, LEFT, secret)
SETTINGS persistent = 0;
