DELETE FROM monitors WHERE name = $1
