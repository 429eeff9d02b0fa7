INSERT INTO conditions (name, data) VALUES ($1, $2) ON CONFLICT DO NOTHING
