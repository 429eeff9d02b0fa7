INSERT INTO monitors (name, schedule, next_due, state, runs, data) VALUES ($1, '', $2, 'unknown', 0, '{}')
ON CONFLICT DO NOTHING
