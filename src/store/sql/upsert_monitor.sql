INSERT INTO monitors (name, schedule, next_due, state, runs, data) VALUES ($1, $2, $3, 'unknown', 0, '{}')
ON CONFLICT (name) DO UPDATE SET schedule = excluded.schedule, next_due = excluded.next_due
