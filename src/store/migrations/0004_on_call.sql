-- Raised by each change of `data`, so that a writer notices when another came first.
ALTER TABLE monitors ADD COLUMN version BIGINT NOT NULL DEFAULT 0;
-- When a reminder, an escalation or the end of a pause is due.
ALTER TABLE monitors ADD COLUMN wake_at BIGINT;
-- 1 from the claim of a due time until its result is stored.
ALTER TABLE monitors ADD COLUMN running BIGINT NOT NULL DEFAULT 0;
CREATE INDEX monitors_by_wake ON monitors (wake_at) WHERE wake_at IS NOT NULL;

ALTER TABLE runs ADD COLUMN due_at BIGINT;
CREATE INDEX runs_by_time ON runs (started_at);

-- Due times that passed while no daemon ran.
CREATE TABLE gaps (
    monitor TEXT NOT NULL,
    began_at BIGINT NOT NULL,
    ended_at BIGINT NOT NULL,
    PRIMARY KEY (monitor, began_at)
);

-- The monitor whose alerts speak for all that fail for the same reason.
CREATE TABLE topics (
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
    content TEXT NOT NULL
);

-- When pull requests were opened, for the hourly limit.
CREATE TABLE openings (
    opened_at BIGINT NOT NULL
);

-- Room that is given up when the disk is full.
CREATE TABLE ballast (
    filler BLOB NOT NULL
);

-- Both hold another form of data now. A patch is found again, and so is its pull request.
DELETE FROM proposals;
DROP TABLE outbox;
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
