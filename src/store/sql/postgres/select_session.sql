SELECT data FROM sessions WHERE name = $1
