INSERT INTO proposals (skill, data) VALUES ($1, $2) ON CONFLICT (skill) DO UPDATE SET data = excluded.data
