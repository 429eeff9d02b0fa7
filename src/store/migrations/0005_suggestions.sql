-- Patches that the healer is unsure of, kept until a person can answer.
CREATE TABLE suggestions (
    id TEXT NOT NULL,
    -- Empty for one that the `heal` command made.
    monitor TEXT NOT NULL,
    skill TEXT NOT NULL,
    -- The origin and the locale, as for fingerprints.
    site TEXT NOT NULL,
    -- A hash of the files that it was made for.
    skill_version TEXT NOT NULL,
    -- When a heal last ended with it.
    made_at BIGINT NOT NULL,
    data TEXT NOT NULL,
    picture BYTEA,
    PRIMARY KEY (id, monitor, skill, site)
);
CREATE INDEX suggestions_by_time ON suggestions (made_at);

-- 1 from an approval until the heal that uses it has ended.
ALTER TABLE monitors ADD COLUMN is_approved BIGINT NOT NULL DEFAULT 0;
CREATE INDEX approved_monitors ON monitors (name) WHERE is_approved = 1;
