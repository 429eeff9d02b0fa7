SELECT data,
    CAST(CASE WHEN replica IS NOT NULL AND replica NOT IN (SELECT id FROM replicas) THEN 1 ELSE 0 END AS BIGINT)
FROM heals WHERE ($1 = '' OR monitor = $1) AND started_at >= $2 ORDER BY started_at DESC LIMIT $3
