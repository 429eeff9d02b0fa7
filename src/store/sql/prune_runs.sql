DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE started_at < $1 ORDER BY started_at LIMIT 100)
RETURNING CAST(octet_length(data) + COALESCE(octet_length(screenshot), 0) + file_bytes AS BIGINT)
