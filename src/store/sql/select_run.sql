SELECT data, screenshot FROM runs WHERE id = $1
