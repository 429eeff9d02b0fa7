SELECT data, closed_at FROM incidents WHERE monitor = $1 ORDER BY opened_at DESC LIMIT 20
