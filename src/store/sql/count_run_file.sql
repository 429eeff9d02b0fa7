UPDATE runs SET file_bytes = file_bytes + $2 WHERE id = $1
