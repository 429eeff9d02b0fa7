DELETE FROM incidents WHERE closed_at < $1
