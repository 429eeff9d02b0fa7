-- The others hold nothing that outlives a daemon. Runs come first, as their files refer to them.
SELECT name FROM sqlite_schema
WHERE type = 'table' AND name NOT IN ('_sqlx_migrations', 'replicas', 'leases', 'ballast')
ORDER BY name <> 'runs'
