-- Only the first of a queue is ever postponed.
SELECT queue FROM outbox GROUP BY queue HAVING MAX(next_try_at) <= $1
