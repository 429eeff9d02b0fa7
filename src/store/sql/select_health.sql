SELECT data FROM monitors WHERE name = $1
