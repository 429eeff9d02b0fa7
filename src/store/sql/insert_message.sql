INSERT INTO outbox (id, queue, place, created_at, next_try_at, tries, data)
SELECT $1, $2, COALESCE(MAX(place), 0) + 1, $3, 0, 0, $4 FROM outbox WHERE queue = $2
