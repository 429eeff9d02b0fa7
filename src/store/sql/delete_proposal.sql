DELETE FROM proposals WHERE skill = $1
