SELECT data, screenshot, monitor, purpose FROM runs WHERE id = $1
