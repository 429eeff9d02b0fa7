INSERT INTO outbox (id, created_at, next_try_at, tries, data) VALUES ($1, $2, $2, 0, $3)
