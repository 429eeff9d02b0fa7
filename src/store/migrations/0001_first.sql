-- For both SQLite and PostgreSQL. Times are milliseconds since 1970, in UTC. Each `data` holds JSON.

CREATE TABLE monitors (
    name TEXT PRIMARY KEY,
    -- The timing and zone that `next_due` was worked out from.
    schedule TEXT NOT NULL,
    next_due BIGINT NOT NULL,
    state TEXT NOT NULL,
    runs BIGINT NOT NULL,
    data TEXT NOT NULL,
    -- Raised by each change of `data`, so that a writer notices when another came first.
    version BIGINT NOT NULL DEFAULT 0,
    -- When a reminder, an escalation or the end of a pause is due.
    wake_at BIGINT,
    -- 1 from the claim of a due time until its result is stored. 2 where a restore leaves it in doubt.
    running BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX monitors_by_due ON monitors (next_due);
CREATE INDEX monitors_by_wake ON monitors (wake_at) WHERE wake_at IS NOT NULL;

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    monitor TEXT,
    skill TEXT NOT NULL,
    -- command, schedule, retry, proof or trial
    purpose TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    duration_ms BIGINT NOT NULL,
    status TEXT NOT NULL,
    cause TEXT,
    data TEXT NOT NULL,
    screenshot BYTEA,
    -- 1 for a retry that passed.
    flaky BIGINT NOT NULL DEFAULT 0,
    due_at BIGINT
);
CREATE INDEX runs_by_monitor ON runs (monitor, started_at);
CREATE INDEX runs_by_time ON runs (started_at);
CREATE INDEX flaky_runs ON runs (monitor) WHERE flaky = 1;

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
    -- One for each recipient or channel. Its messages go in the order of `place`.
    queue TEXT NOT NULL,
    place BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    next_try_at BIGINT NOT NULL,
    tries BIGINT NOT NULL,
    data TEXT NOT NULL
);
CREATE INDEX outbox_in_order ON outbox (queue, place, next_try_at);

-- A row for each call to a model.
CREATE TABLE spend (
    id TEXT PRIMARY KEY,
    purpose TEXT NOT NULL,
    spent_at BIGINT NOT NULL,
    tokens BIGINT NOT NULL,
    -- Millionths of a dollar, or null for a model with no known price.
    micro_usd BIGINT
);
CREATE INDEX spend_by_time ON spend (spent_at);
CREATE INDEX spend_by_purpose ON spend (purpose, spent_at);

-- Due times that passed while no daemon ran.
CREATE TABLE gaps (
    monitor TEXT NOT NULL,
    began_at BIGINT NOT NULL,
    ended_at BIGINT NOT NULL,
    PRIMARY KEY (monitor, began_at)
);

-- The monitor whose alerts speak for all that fail for the same reason.
CREATE TABLE topics (
    -- A hash, as a topic can be long and hold any character.
    topic TEXT PRIMARY KEY,
    monitor TEXT NOT NULL,
    since BIGINT NOT NULL
);

-- What has been told that is no monitor's incident, and is not over.
CREATE TABLE conditions (
    name TEXT PRIMARY KEY,
    data TEXT NOT NULL
);

CREATE TABLE last_good (
    path TEXT PRIMARY KEY,
    -- UTF-8, in which PostgreSQL's text would refuse a NUL.
    content BYTEA NOT NULL
);

-- When pull requests were opened, for the hourly limit.
CREATE TABLE openings (
    opened_at BIGINT NOT NULL
);

-- Room that SQLite gives up when the disk is full.
CREATE TABLE ballast (
    filler BYTEA NOT NULL
);
