DELETE FROM spend WHERE spent_at < $1
