-- Sessions at browser providers, from their creation until their release.
CREATE TABLE rentals (
    browser TEXT NOT NULL,
    session TEXT NOT NULL,
    -- The process that uses it.
    holder TEXT NOT NULL,
    -- Renewed while it does.
    seen_at BIGINT NOT NULL,
    PRIMARY KEY (browser, session)
);
