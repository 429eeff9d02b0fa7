SELECT queue, COUNT(*) FROM outbox GROUP BY queue ORDER BY queue
