SELECT COUNT(*) FROM suggestions WHERE id = $1 AND monitor = $2 AND picture IS NOT NULL
