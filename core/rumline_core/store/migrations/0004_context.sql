-- Adding a column rewrites no part: rows from before read its default.
-- visit is a hash, and 0 for an event that is a visit of its own. Below level 5, ZSTD finds no repeats as short
-- as its four bytes.
-- tags is a JSON object with sorted keys, or
-- empty; one dictionary-encoded text is filtered several times faster than a Map.
-- trace is the 16 bytes of a W3C trace id, or empty. The target columns are parallel arrays, longest first.
ALTER TABLE events
    ADD COLUMN IF NOT EXISTS os LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS visit UInt32 CODEC(ZSTD(5)),
    ADD COLUMN IF NOT EXISTS tags LowCardinality(String) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS trace String CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS target_types Array(LowCardinality(String)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS targets Array(LowCardinality(String)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS target_ms Array(UInt32) CODEC(T64, ZSTD(1)),
    ADD COLUMN IF NOT EXISTS target_stages Array(LowCardinality(String)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS target_third_party Array(UInt8) CODEC(ZSTD(1));

ALTER TABLE vital_reports
    ADD COLUMN IF NOT EXISTS os LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS visit UInt32 CODEC(ZSTD(5)),
    ADD COLUMN IF NOT EXISTS tags LowCardinality(String) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS target_types Array(LowCardinality(String)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS targets Array(LowCardinality(String)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS target_ms Array(UInt32) CODEC(T64, ZSTD(1)),
    ADD COLUMN IF NOT EXISTS target_stages Array(LowCardinality(String)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS target_third_party Array(UInt8) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS phase_names Array(LowCardinality(String)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS phase_ms Array(UInt32) CODEC(T64, ZSTD(1));

-- A vital has the audience, visit and tags of its first report, and the targets and phases of its last.
ALTER TABLE vitals
    ADD COLUMN IF NOT EXISTS os LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS visit UInt32 CODEC(ZSTD(5)),
    ADD COLUMN IF NOT EXISTS tags LowCardinality(String) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS target_types Array(LowCardinality(String)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS targets Array(LowCardinality(String)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS target_ms Array(UInt32) CODEC(T64, ZSTD(1)),
    ADD COLUMN IF NOT EXISTS target_stages Array(LowCardinality(String)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS target_third_party Array(UInt8) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS phase_names Array(LowCardinality(String)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS phase_ms Array(UInt32) CODEC(T64, ZSTD(1));
