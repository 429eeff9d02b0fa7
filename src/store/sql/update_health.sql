UPDATE monitors
SET state = $3, data = $4, wake_at = $5, runs = runs + $6, version = version + 1,
    running = CASE WHEN $7 = 1 THEN 0 ELSE running END, is_approved = $8
WHERE name = $1 AND version = $2
