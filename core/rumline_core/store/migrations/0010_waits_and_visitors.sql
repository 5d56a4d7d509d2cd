-- A raw table and its sample must have the same columns in the same order.
-- visitor is a keyed hash, and 0 where the visit stands in for it.
-- target_saves_ms is parallel to the other target columns, and NULL where the sender did not say.
-- document is the address of a load's own document, or empty. It is kept apart from the targets, since its
-- wait lies before the total begins.
ALTER TABLE events
    MODIFY COLUMN kind Enum8('transition' = 1, 'load' = 2, 'restore' = 3, 'interaction' = 4) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS visitor UInt32 CODEC(ZSTD(5)),
    ADD COLUMN IF NOT EXISTS navigation LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS cache LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS target_saves_ms Array(Nullable(UInt32)) DEFAULT arrayResize(CAST([] AS Array(Nullable(UInt32))), length(target_ms)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS end LowCardinality(String) DEFAULT 'paint' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS document LowCardinality(String) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS document_ms UInt32 CODEC(T64, ZSTD(1)),
    ADD COLUMN IF NOT EXISTS server_timing_names Array(LowCardinality(String)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS server_timing_ms Array(UInt32) CODEC(T64, ZSTD(1));

ALTER TABLE events_sample
    MODIFY COLUMN kind Enum8('transition' = 1, 'load' = 2, 'restore' = 3, 'interaction' = 4) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS visitor UInt32 CODEC(ZSTD(5)),
    ADD COLUMN IF NOT EXISTS navigation LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS cache LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS target_saves_ms Array(Nullable(UInt32)) DEFAULT arrayResize(CAST([] AS Array(Nullable(UInt32))), length(target_ms)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS end LowCardinality(String) DEFAULT 'paint' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS document LowCardinality(String) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS document_ms UInt32 CODEC(T64, ZSTD(1)),
    ADD COLUMN IF NOT EXISTS server_timing_names Array(LowCardinality(String)) CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS server_timing_ms Array(UInt32) CODEC(T64, ZSTD(1));

ALTER TABLE vital_reports
    ADD COLUMN IF NOT EXISTS visitor UInt32 CODEC(ZSTD(5)),
    ADD COLUMN IF NOT EXISTS navigation LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS cache LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS target_saves_ms Array(Nullable(UInt32)) DEFAULT arrayResize(CAST([] AS Array(Nullable(UInt32))), length(target_ms)) CODEC(ZSTD(1));

ALTER TABLE vitals
    ADD COLUMN IF NOT EXISTS visitor UInt32 CODEC(ZSTD(5)),
    ADD COLUMN IF NOT EXISTS navigation LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS cache LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS target_saves_ms Array(Nullable(UInt32)) DEFAULT arrayResize(CAST([] AS Array(Nullable(UInt32))), length(target_ms)) CODEC(ZSTD(1));

ALTER TABLE vitals_sample
    ADD COLUMN IF NOT EXISTS visitor UInt32 CODEC(ZSTD(5)),
    ADD COLUMN IF NOT EXISTS navigation LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS cache LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1)),
    ADD COLUMN IF NOT EXISTS target_saves_ms Array(Nullable(UInt32)) DEFAULT arrayResize(CAST([] AS Array(Nullable(UInt32))), length(target_ms)) CODEC(ZSTD(1));
