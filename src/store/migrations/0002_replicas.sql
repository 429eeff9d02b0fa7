-- The daemons that count as alive. One whose row is gone can write nothing.
CREATE TABLE replicas (
    id TEXT PRIMARY KEY,
    -- By the database's clock, as is `fetched_at`. Null on SQLite, where a file lock does this job.
    expires_at BIGINT,
    -- The commit of `repo` that it last fetched.
    head TEXT,
    fetched_at BIGINT
);

-- What only one replica may do at a time.
CREATE TABLE leases (
    name TEXT PRIMARY KEY,
    replica TEXT NOT NULL REFERENCES replicas (id) ON DELETE CASCADE
);

-- The replica that runs or heals it. That of a dead one stays, until another takes its work up.
ALTER TABLE monitors ADD COLUMN replica TEXT;
UPDATE monitors SET replica = '' WHERE running = 1 OR state = 'healing';
CREATE INDEX busy_monitors ON monitors (replica) WHERE replica IS NOT NULL;

CREATE UNIQUE INDEX one_run_a_due_time ON runs (monitor, due_at) WHERE due_at IS NOT NULL;

-- New with each change, so that other replicas notice it.
ALTER TABLE proposals ADD COLUMN revision BIGINT NOT NULL DEFAULT 0;

-- Cookies and storage that replicas share. With SQLite they are files.
CREATE TABLE sessions (
    name TEXT PRIMARY KEY,
    data TEXT NOT NULL
);
