UPDATE outbox SET next_try_at = $2, tries = tries + 1 WHERE id = $1
