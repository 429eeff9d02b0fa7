INSERT INTO runs (
    id, monitor, skill, purpose, started_at, duration_ms, status, cause, data, screenshot, flaky, due_at,
    filmed, file_bytes
) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)
