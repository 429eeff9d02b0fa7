INSERT INTO run_files (run, name, content) VALUES ($1, $2, $3)
