UPDATE incidents SET closed_at = $3 WHERE monitor = $1 AND id <> $2 AND closed_at IS NULL
