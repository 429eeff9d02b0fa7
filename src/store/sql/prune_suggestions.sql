DELETE FROM suggestions WHERE made_at < $1
