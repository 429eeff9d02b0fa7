SELECT id, created_at, next_try_at, tries, data FROM outbox WHERE queue = $1 ORDER BY place, id LIMIT 1
