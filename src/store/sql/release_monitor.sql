UPDATE monitors SET replica = NULL, running = 0 WHERE name = $1 AND replica = $2
