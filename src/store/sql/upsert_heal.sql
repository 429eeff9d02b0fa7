INSERT INTO heals (id, monitor, skill, started_at, replica, data) VALUES ($1, $2, $3, $4, $5, $6)
ON CONFLICT (id) DO UPDATE SET replica = excluded.replica, data = excluded.data
