INSERT INTO spend (id, purpose, spent_at, tokens, micro_usd)
SELECT $1, $2, $3, $4, $5
WHERE CASE WHEN $5 IS NULL
    THEN $4 + (SELECT COALESCE(SUM(tokens), 0) FROM spend WHERE spent_at >= $6 AND micro_usd IS NULL) <= $8
    ELSE $5 + (SELECT COALESCE(SUM(micro_usd), 0) FROM spend WHERE spent_at >= $6) <= $7
END
