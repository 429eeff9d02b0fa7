-- The others hold nothing that outlives a daemon.
SELECT name FROM sqlite_schema
WHERE type = 'table' AND name NOT IN ('_sqlx_migrations', 'replicas', 'leases', 'ballast')
