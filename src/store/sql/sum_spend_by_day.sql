SELECT spent_at / 86400000, CAST(SUM(tokens) AS BIGINT), CAST(COALESCE(SUM(micro_usd), 0) AS BIGINT)
FROM spend WHERE spent_at >= $1 GROUP BY 1
