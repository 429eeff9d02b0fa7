UPDATE monitors SET replica = $2
WHERE name = $1 AND replica IS NOT NULL AND replica NOT IN (SELECT id FROM replicas WHERE id <> $2)
RETURNING running, state
