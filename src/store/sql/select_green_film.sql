SELECT id, started_at FROM runs
WHERE monitor = $1 AND filmed = 1 AND status = 'passed' AND purpose <> 'take-over' AND started_at < $2
ORDER BY started_at DESC LIMIT 1
