SELECT name, schedule, next_due, runs, data FROM monitors
