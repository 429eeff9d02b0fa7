INSERT INTO spend (id, purpose, spent_at, tokens, micro_usd)
SELECT $1, $2, $3, $4, $5
-- The dollars hold for a free call too, as a router may report what it cost.
WHERE $5 + (SELECT COALESCE(SUM(micro_usd), 0) FROM spend WHERE spent_at >= $6) <= $7
    AND ($5 > 0
        OR $4 + (SELECT COALESCE(SUM(tokens), 0) FROM spend WHERE spent_at >= $6 AND COALESCE(micro_usd, 0) = 0) <= $8)
