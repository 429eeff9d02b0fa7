SELECT data, version FROM monitors WHERE name = $1
