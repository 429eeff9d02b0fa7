UPDATE monitors SET next_due = $3, running = CASE WHEN $4 = 1 THEN 1 ELSE running END
WHERE name = $1 AND next_due = $2
