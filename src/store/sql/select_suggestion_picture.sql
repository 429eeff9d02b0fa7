SELECT picture FROM suggestions WHERE id = $1 AND monitor = $2 AND picture IS NOT NULL
ORDER BY made_at DESC LIMIT 1
