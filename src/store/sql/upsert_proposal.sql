INSERT INTO proposals (skill, data, revision) VALUES ($1, $2, $3)
ON CONFLICT (skill) DO UPDATE SET data = excluded.data, revision = excluded.revision
