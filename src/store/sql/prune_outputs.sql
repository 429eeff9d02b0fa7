DELETE FROM outbox WHERE id IN (
    SELECT id FROM outbox WHERE queue LIKE 'outputs %' AND created_at < $1 ORDER BY created_at LIMIT 100
)
RETURNING CAST(octet_length(data) AS BIGINT)
