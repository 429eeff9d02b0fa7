UPDATE monitors SET running = 1, replica = $2 WHERE name = $1 AND replica IS NULL
