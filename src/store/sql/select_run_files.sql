SELECT name FROM run_files WHERE run = $1
