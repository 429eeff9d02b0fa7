DELETE FROM replicas WHERE id IN (
    SELECT id FROM replicas WHERE expires_at < CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)
    FOR UPDATE SKIP LOCKED
)
RETURNING id
