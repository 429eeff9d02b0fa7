-- Times are milliseconds since 1970, in UTC. Each `data` column holds JSON.

CREATE TABLE monitors (
    name TEXT PRIMARY KEY,
    -- The timing and zone that `next_due` was worked out from.
    schedule TEXT NOT NULL,
    next_due BIGINT NOT NULL,
    state TEXT NOT NULL,
    runs BIGINT NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX monitors_by_due ON monitors (next_due);

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    monitor TEXT,
    skill TEXT NOT NULL,
    -- command, schedule, retry or proof
    purpose TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    duration_ms BIGINT NOT NULL,
    status TEXT NOT NULL,
    cause TEXT,
    data TEXT NOT NULL,
    screenshot BLOB
);
CREATE INDEX runs_by_monitor ON runs (monitor, started_at);

CREATE TABLE fingerprints (
    skill TEXT NOT NULL,
    -- The origin and the locale.
    site TEXT NOT NULL,
    step TEXT NOT NULL,
    taken_at BIGINT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (skill, site, step)
);

CREATE TABLE totp_codes (
    seed_hash TEXT PRIMARY KEY,
    -- When the last code that was used stops being valid.
    expires BIGINT NOT NULL
);

CREATE TABLE incidents (
    id TEXT PRIMARY KEY,
    monitor TEXT NOT NULL,
    opened_at BIGINT NOT NULL,
    closed_at BIGINT,
    data TEXT NOT NULL
);
CREATE UNIQUE INDEX one_open_incident ON incidents (monitor) WHERE closed_at IS NULL;

CREATE TABLE proposals (
    skill TEXT PRIMARY KEY,
    data TEXT NOT NULL
);

CREATE TABLE outbox (
    id TEXT PRIMARY KEY,
    created_at BIGINT NOT NULL,
    next_try_at BIGINT NOT NULL,
    tries BIGINT NOT NULL,
    data TEXT NOT NULL
);
