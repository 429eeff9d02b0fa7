DELETE FROM last_good WHERE path = $1
