-- 1 if it has a picture of each step.
ALTER TABLE runs ADD COLUMN filmed BIGINT NOT NULL DEFAULT 0;
-- The size of its rows in `run_files`.
ALTER TABLE runs ADD COLUMN file_bytes BIGINT NOT NULL DEFAULT 0;
CREATE INDEX green_films ON runs (monitor, started_at) WHERE filmed = 1 AND status = 'passed';
-- It answers for a monitor's history by itself, without the wide rows.
DROP INDEX runs_by_monitor;
CREATE INDEX runs_by_monitor ON runs (monitor, started_at, id, purpose, status, cause, duration_ms);

-- The pictures of steps, as `3.jpg`, and where replicas share them, downloads, as `OUTPUT/NAME`.
CREATE TABLE run_files (
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (run, name)
);

-- Each heal, and each try to learn or improve a skill.
CREATE TABLE heals (
    id TEXT PRIMARY KEY,
    monitor TEXT,
    skill TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    -- The one that is at it, until it has ended.
    replica TEXT,
    data TEXT NOT NULL
);
CREATE INDEX heals_by_time ON heals (started_at);
CREATE INDEX heals_by_monitor ON heals (monitor, started_at);
CREATE INDEX incidents_by_monitor ON incidents (monitor, opened_at);
