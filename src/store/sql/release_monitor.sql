UPDATE monitors SET replica = NULL, running = 0, next_due = COALESCE($3, next_due)
WHERE name = $1 AND replica = $2
