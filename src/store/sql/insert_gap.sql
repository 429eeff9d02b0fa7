INSERT INTO gaps (monitor, began_at, ended_at) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING
