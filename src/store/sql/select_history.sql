SELECT id, started_at, purpose, status, cause, duration_ms FROM runs
WHERE monitor = $1 AND purpose <> 'trial' ORDER BY started_at DESC LIMIT $2
