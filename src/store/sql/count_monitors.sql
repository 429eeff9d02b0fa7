SELECT COUNT(*) FROM monitors
