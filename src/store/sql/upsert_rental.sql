INSERT INTO rentals (browser, session, holder, seen_at) VALUES ($1, $2, $3, $4)
ON CONFLICT (browser, session) DO UPDATE SET seen_at = excluded.seen_at
