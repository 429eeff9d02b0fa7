-- A row for each monitor and day, which outlives its runs.
CREATE TABLE rollups (
    monitor TEXT NOT NULL,
    -- Days since 1970, in UTC.
    day BIGINT NOT NULL,
    up_ms BIGINT NOT NULL,
    down_ms BIGINT NOT NULL,
    -- JSON: the p50 and p95 of each timing.
    latency TEXT,
    PRIMARY KEY (monitor, day)
);
CREATE INDEX rollups_by_day ON rollups (day);

-- Each monitor's latest measures, and the histograms that its latest day's `latency` comes from.
CREATE TABLE measures (
    monitor TEXT PRIMARY KEY,
    latest TEXT NOT NULL,
    day BIGINT NOT NULL,
    histograms TEXT NOT NULL
);

-- Who has heard that a certificate is near its end, and at which warning.
CREATE TABLE certificate_notices (
    host TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    -- The warning's time before the expiry, in seconds.
    stage BIGINT NOT NULL,
    queue TEXT NOT NULL,
    PRIMARY KEY (host, expires_at, stage, queue)
);

-- The runs that are still kept give the first days. Each speaks for the time until the next, unless
-- a gap, a retry or the day's end comes between.
INSERT INTO rollups (monitor, day, up_ms, down_ms)
SELECT monitor, day,
    CAST(SUM(CASE WHEN status = 'passed' THEN lasted ELSE 0 END) AS BIGINT),
    CAST(SUM(CASE WHEN cause IN ('outage', 'wrong_result') THEN lasted ELSE 0 END) AS BIGINT)
FROM (
    SELECT monitor, status, cause, started_at / 86400000 AS day, CASE
        WHEN next_purpose IN ('retry', 'fallback') THEN 0
        WHEN next_at IS NULL OR EXISTS (
            SELECT 1 FROM gaps
            WHERE gaps.monitor = results.monitor AND began_at BETWEEN started_at AND next_at
        ) THEN duration_ms
        WHEN next_at / 86400000 > started_at / 86400000 THEN 86400000 - started_at % 86400000
        ELSE next_at - started_at
    END AS lasted
    FROM (
        SELECT monitor, status, cause, started_at, duration_ms,
            LEAD(started_at) OVER in_order AS next_at, LEAD(purpose) OVER in_order AS next_purpose
        FROM runs
        WHERE monitor IS NOT NULL AND purpose IN ('schedule', 'request', 'retry', 'fallback')
        WINDOW in_order AS (PARTITION BY monitor ORDER BY started_at)
    ) AS results
) AS spells
GROUP BY monitor, day;
