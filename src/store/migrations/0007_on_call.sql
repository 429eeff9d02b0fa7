-- A monitor may have an open incident for each cause.
DROP INDEX one_open_incident;
CREATE INDEX open_incidents ON incidents (monitor) WHERE closed_at IS NULL;

-- The dashboard's sign-ins that were ended before their time.
CREATE TABLE sign_outs (
    id TEXT PRIMARY KEY,
    -- When its cookie lapses anyway.
    lapses_at BIGINT NOT NULL
);
