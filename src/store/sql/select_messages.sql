SELECT id, next_try_at, tries, data FROM outbox ORDER BY created_at, id LIMIT 500
