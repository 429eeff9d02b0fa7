UPDATE outbox SET next_try_at = 0 WHERE next_try_at > 0
