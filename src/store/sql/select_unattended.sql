SELECT name FROM monitors
WHERE replica IS NOT NULL AND replica NOT IN (SELECT id FROM replicas WHERE id <> $1)
