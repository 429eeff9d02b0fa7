-- How many of a run's `warn` checks did not hold.
ALTER TABLE runs ADD COLUMN warnings BIGINT NOT NULL DEFAULT 0;
