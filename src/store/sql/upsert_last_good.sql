INSERT INTO last_good (path, content) VALUES ($1, $2) ON CONFLICT (path) DO UPDATE SET content = excluded.content
