SELECT name FROM monitors WHERE wake_at <= $1 ORDER BY wake_at
