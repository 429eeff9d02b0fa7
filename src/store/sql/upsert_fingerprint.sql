INSERT INTO fingerprints (skill, site, step, taken_at, data) VALUES ($1, $2, $3, $4, $5)
ON CONFLICT (skill, site, step) DO UPDATE SET taken_at = excluded.taken_at, data = excluded.data
