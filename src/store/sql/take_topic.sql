INSERT INTO topics (topic, monitor, since) VALUES ($1, $2, $3)
ON CONFLICT (topic) DO UPDATE SET monitor = excluded.monitor, since = excluded.since
WHERE topics.monitor = $4 AND topics.since = $5
