-- The attempts that are under way and have a clean-up to do. A row outlives its replica only if
-- that clean-up may not have run.
CREATE TABLE attempts (
    -- Its `unique` value.
    mark TEXT PRIMARY KEY,
    -- Null once it is known to have left something.
    replica TEXT,
    monitor TEXT,
    skill TEXT NOT NULL
);

-- How many runs people have asked for, and the replica that has yet to finish the last.
ALTER TABLE monitors ADD COLUMN requests BIGINT NOT NULL DEFAULT 0;
ALTER TABLE monitors ADD COLUMN requested_by TEXT;

CREATE INDEX healing_monitors ON monitors (name) WHERE state = 'healing';
CREATE INDEX heals_under_way ON heals (replica) WHERE replica IS NOT NULL;
