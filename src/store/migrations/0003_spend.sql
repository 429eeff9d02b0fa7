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
