INSERT INTO incidents (id, monitor, opened_at, data) VALUES ($1, $2, $3, $4)
ON CONFLICT (id) DO UPDATE SET data = excluded.data
