SELECT screenshot FROM runs WHERE id = $1
