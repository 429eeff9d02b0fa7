UPDATE replicas SET head = $2, fetched_at = CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)
WHERE id = $1
