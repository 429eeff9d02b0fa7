SELECT data, monitor, purpose FROM runs
WHERE $6 = ''
    AND ($3 = '' OR skill = $3) AND ($4 = '' OR status = $4)
    AND started_at <= $1 AND (started_at < $1 OR id < $2)
ORDER BY started_at DESC, id DESC LIMIT $5
