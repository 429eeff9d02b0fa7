UPDATE monitors SET next_due = $3, running = 1, replica = $4, schedule = $5
WHERE name = $1 AND next_due = $2 AND replica IS NULL
