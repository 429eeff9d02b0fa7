DELETE FROM heals WHERE started_at < $1
