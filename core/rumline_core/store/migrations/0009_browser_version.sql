-- The browser and its major version, such as 'safari 18'.
ALTER TABLE events
    ADD COLUMN IF NOT EXISTS browser_version LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1));

ALTER TABLE events_sample
    ADD COLUMN IF NOT EXISTS browser_version LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1));

ALTER TABLE vital_reports
    ADD COLUMN IF NOT EXISTS browser_version LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1));

ALTER TABLE vitals
    ADD COLUMN IF NOT EXISTS browser_version LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1));

ALTER TABLE vitals_sample
    ADD COLUMN IF NOT EXISTS browser_version LowCardinality(String) DEFAULT 'unknown' CODEC(ZSTD(1));
