-- 1 for a retry that passed.
ALTER TABLE runs ADD COLUMN flaky BIGINT NOT NULL DEFAULT 0;
CREATE INDEX flaky_runs ON runs (monitor) WHERE flaky = 1;
