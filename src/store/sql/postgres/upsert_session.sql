INSERT INTO sessions (name, data) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET data = excluded.data
