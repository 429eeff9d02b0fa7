DELETE FROM gaps WHERE ended_at < $1
