SELECT content FROM run_files WHERE run = $1 AND name = $2
